package proc_test

import (
	"testing"

	"smartconfig/shared/proc"
)

func TestStatIsReadWhateverTheProcessCallsItself(t *testing.T) {
	const line = "7 (a) R 1 (b) S 6 7 6 1083436 7 4194368 9 0 0 0 0 0 0 0 20 0 1 0 4242 3133440 393\n"
	got, ok := proc.ParseStat(line)
	if want := (proc.Stat{Name: "a) R 1 (b", Parent: 6, Terminal: 1083436, Forked: true, Started: 4242}); !ok || got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if name := got.Terminal.Name(); name != "pts/300" {
		t.Errorf("the terminal is %q", name)
	}
	for _, part := range []string{"", line[:4], line[:40]} {
		if got, ok := proc.ParseStat(part); ok {
			t.Errorf("%q reads as %+v", part, got)
		}
	}
}

func TestOnlyARealUIDIsALogin(t *testing.T) {
	for text, want := range map[string]proc.Login{"0": {Known: true}, "1000": {UID: 1000, Known: true}, "4294967295": {}, "": {}} {
		if got := proc.ParseLogin(text); got != want {
			t.Errorf("%q reads as %+v", text, got)
		}
	}
}
