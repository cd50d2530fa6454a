package main

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"smartconfig/shared/scope/rules"
)

func TestCommittedTablesAreCurrent(t *testing.T) {
	fresh := filepath.Join(t.TempDir(), "fresh.go")
	if err := run(fresh); err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(read(t, fresh), read(t, "../shared/scope/defaults_gen.go")) {
		t.Error("shared/scope/defaults_gen.go is stale; run: go generate ./scopegen")
	}
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func TestMistakeInDefaultNamesItsLine(t *testing.T) {
	_, err := generate([]byte("root /etc\ninclude /opt/x\n"))
	if mistake, ok := errors.AsType[*rules.LineError](err); !ok || mistake.Line != 2 {
		t.Errorf("got %v, want an error on line 2", err)
	}
}

func TestCoverageIDFollowsOnlyWhatIsRecorded(t *testing.T) {
	id := func(text string) string {
		set, err := rules.Compile([]byte(text), nil)
		if err != nil {
			t.Fatal(err)
		}
		return coverageID(set)
	}
	const base = "root /etc\nexclude /etc/a\n"
	for added, changes := range map[string]bool{
		"# comment":      false,
		"tier 1 /etc/b":  false,
		"digest /etc/b":  false,
		"root /opt":      true,
		"include /etc/b": true,
		"exclude /etc/b": true,
	} {
		if got := id(added+"\n"+base) != id(base); got != changes {
			t.Errorf("adding %q: id changed = %v, want %v", added, got, changes)
		}
	}
}

func TestEarlierDefaultsAreNamedForTheirRules(t *testing.T) {
	paths, err := filepath.Glob("../shared/scope/earlier/*.scope")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found %q: %v", paths, err)
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		set, err := rules.Compile(text, nil)
		if err != nil {
			t.Fatal(err)
		}
		if id := coverageID(set); filepath.Base(path) != id+".scope" {
			t.Errorf("%s has the rules of %s", path, id)
		}
	}
}
