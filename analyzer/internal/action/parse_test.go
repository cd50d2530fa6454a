package action

import (
	"errors"
	"testing"

	"smartconfig/analyzer/internal/hint"
)

// Package cli tests that an action's words parse back to it, since it has the parser.

func TestAnArgumentIsAnEntryASetOrElseAPath(t *testing.T) {
	for text, want := range map[string]Target{
		"1432":   UndoEntry{1432},
		"s1400":  UndoSet{1400},
		"./1432": UndoPath{"./1432"},
		"ssh":    UndoPath{"ssh"},
		"s":      UndoPath{"s"},
	} {
		if got := ParseUndo(text); got != want {
			t.Errorf("%q: got %#v, want %#v", text, got, want)
		}
	}
}

func TestShowingAPathSuggestsItsLog(t *testing.T) {
	_, err := ParseShow("/etc/a b")
	_, isUsage := errors.AsType[hint.UsageError](err)
	advice, _ := hint.Of(err)
	if !isUsage || advice.String() != "sc log -p '/etc/a b'" {
		t.Errorf("got %v, with the hint %q", err, advice)
	}
}
