package limits

import (
	"testing"

	"smartconfig/shared/accounts"
)

var alice = &accounts.Account{Name: "alice", UID: 1000, GID: 1000, Groups: []string{"sudo"}}

func TestTheClosestLineWins(t *testing.T) {
	for text, line := range map[string]int{
		"* - nofile 1\n* - nofile 2":         2,
		"@sudo - nofile 1\n* - nofile 2":     1,
		"1000: - nofile 2\n@sudo - nofile 1": 1,
		"* soft nofile 9\n* hard nofile 2":   2,
		"* - nofile 1\nalice -":              0,
		"bob - nofile 1\n:999 - nofile 1":    0,
	} {
		if got, _ := Tightest(Parse("", text), alice, "nofile"); got.Line != line {
			t.Errorf("%q: line %d is in force, want %d", text, got.Line, line)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("@1:2 soft nofile 64k # a\n% - maxlogins unlimited\n")
	f.Fuzz(func(t *testing.T, text string) {
		if limit, found := Tightest(Parse("", text), alice, "nofile"); found && limit.Item != "nofile" {
			t.Errorf("got %+v", limit)
		}
	})
}
