package conf

import (
	"slices"
	"strings"
	"testing"
)

func TestAFaultsSubjectsLeaveOutItsWording(t *testing.T) {
	cause := Faultf("a/cause", "no disk has %s", "LABEL=x")
	first := Faultf("a/b", "%s: %s waits for %s", cause, Prose("boot"), "/data")
	reworded := Faultf("a/b", "%s is not mounted %s, since %s", "/data", Prose("at once"), cause)
	want := []string{"/data", "LABEL=x", "a/cause"}
	if !slices.Equal(first.Subjects, want) || !slices.Equal(reworded.Subjects, want) {
		t.Errorf("got %q and %q, want %q", first.Subjects, reworded.Subjects, want)
	}
	if first.Text != "no disk has LABEL=x: boot waits for /data" {
		t.Errorf("the text is %q", first.Text)
	}
}

func TestQuoteKeepsBackWhatMayBeASecret(t *testing.T) {
	for name, want := range map[string]string{
		"nofail":                `"nofail"`,
		"password=hunter2":      `"password"`,
		"ann:hunter2@host":      `"ann:********@host"`,
		strings.Repeat("k", 49): `"kkkkkkkkkkkk..."`,
	} {
		if got := Quote(name); got != want {
			t.Errorf("Quote(%q) = %s, want %s", name, got, want)
		}
	}
}

func TestLeftoversAreKnownByTheirNames(t *testing.T) {
	for name, want := range map[string]bool{"a.bak": true, "a~": true, ".a": true, "a.dpkg-old": true, "bak": false, "a.conf": false} {
		if IsLeftover(name) != want {
			t.Errorf("IsLeftover(%q) = %v", name, !want)
		}
	}
}

func TestWordsMatchOnlyWhole(t *testing.T) {
	const words Words = " ext4 xfs "
	for name, want := range map[string]bool{"xfs": true, "ext": false, "ext4 xfs": false, "": false} {
		if words.Has(name) != want {
			t.Errorf("Has(%q) = %v", name, !want)
		}
	}
}
