package pam

import (
	"fmt"
	"slices"
	"testing"
)

func TestRulesKeepTheirLinesAndMistakes(t *testing.T) {
	var got []string
	for _, r := range Parse("# note\n-AUTH [success=1 \\\n default=ignore] a.so x\n@include b\nauth requierd c.so\n") {
		got = append(got, fmt.Sprintf("%d,%s,%s,%s", r.Line, r.Type, r.Module, r.Mistake.Code))
	}
	if want := []string{"2,auth,a.so,", "4,,b,", "5,auth,c.so,pam/bad-control"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAStackSucceedsOnlyIfItsJumpClearsTheDenial(t *testing.T) {
	for jump, want := range map[string]bool{"ok": false, "1": true, "2": false} {
		first := Parse("auth [success=" + jump + " default=ignore] a.so")[0]
		if CanSucceed([]Step{{first.Control, Varies}, Required(Denies), Required(Permits)}) != want {
			t.Errorf("with success=%s, CanSucceed = %v", jump, !want)
		}
	}
}
