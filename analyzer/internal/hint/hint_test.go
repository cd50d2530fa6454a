package hint

import (
	"errors"
	"fmt"
	"io/fs"
	"testing"
)

func TestAHintCanBePastedByItsCaller(t *testing.T) {
	caller := Caller{Globals: []string{"--root", "/mnt/a disk"}, Args: []string{"try", "/etc/a b", "--", "ufw", "deny"}}
	for want, h := range map[string]Hint{
		"sc --root '/mnt/a disk' log '/etc/$x'":         Run("log", "/etc/$x"),
		"or else: sc --root '/mnt/a disk' abort":        Run("abort").After("or else:"),
		"sc try '/etc/a b' --force -- ufw deny  # goes": Again("--force").Which("goes"),
		"run it again": Text("run it again"),
		"":             {},
	} {
		if got := h.For(caller); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTheOutermostHintWinsAndTheCauseStaysVisible(t *testing.T) {
	inner := With(fs.ErrPermission, Text("inner"))
	err := fmt.Errorf("read: %w", With(inner, Text("outer")))
	h, ok := Of(err)
	if !ok || h.String() != "outer" || !errors.Is(err, fs.ErrPermission) {
		t.Errorf("got %v with the hint %q", err, h)
	}
	if _, ok := Of(fs.ErrPermission); ok {
		t.Error("a plain error has a hint")
	}
}
