package sysroot

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/sys/unix"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// dirWith returns an open directory that holds some files, and its host path.
func dirWith(t *testing.T, files map[string]string) (*Dir, string) {
	t.Helper()
	host := t.TempDir()
	for name, content := range files {
		must(t, os.WriteFile(filepath.Join(host, name), []byte(content), 0o600))
	}
	root, err := Open(host)
	must(t, err)
	t.Cleanup(root.Close)
	return root.top, host
}

func expectFiles(t *testing.T, host string, want ...string) {
	t.Helper()
	files, err := os.ReadDir(host)
	must(t, err)
	var got []string
	for _, file := range files {
		content, err := os.ReadFile(filepath.Join(host, file.Name()))
		must(t, err)
		got = append(got, file.Name()+"="+string(content))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// refuseFlags makes renames behave as on NFS. It calls before ahead of each one that is refused.
func refuseFlags(t *testing.T, before func(flags uint)) {
	t.Helper()
	renameat2 = func(_ int, _ string, _ int, _ string, flags uint) error {
		before(flags)
		return unix.EINVAL
	}
	t.Cleanup(func() { renameat2 = unix.Renameat2 })
}

func TestPlaceKeepsTheFormerFileWithoutAnExchange(t *testing.T) {
	dir, host := dirWith(t, map[string]string{"f": "old", "staged": "new"})
	refuseFlags(t, func(uint) {})
	must(t, dir.Place("staged", "f"))
	expectFiles(t, host, "f=new", "staged=old")
}

func TestPlaceDoesNotOverwriteAFileThatIsSavedBetweenItsSteps(t *testing.T) {
	dir, host := dirWith(t, map[string]string{"f": "old", "staged": "new"})
	refuseFlags(t, func(flags uint) {
		if flags == unix.RENAME_NOREPLACE {
			must(t, os.WriteFile(host+"/f", []byte("late"), 0o600))
		}
	})
	if dir.Place("staged", "f") == nil {
		t.Error("Place claims to be done")
	}
	must(t, dir.Mend("staged", "f"))
	expectFiles(t, host, "f=late", "staged=old")
}

func TestMendEndsAPlaceThatWasCutShort(t *testing.T) {
	for _, c := range []struct {
		files map[string]string
		want  []string
	}{
		{map[string]string{"f": "old", "staged": "new"}, []string{"f=old", "staged=new"}},
		{map[string]string{"f": "old", "staged": "new", "staged-part": "o"}, []string{"f=old", "staged=new"}},
		{map[string]string{"staged-old": "old", "staged": "new"}, []string{"f=old", "staged=new"}},
		{map[string]string{"staged-old": "old", "staged": "new", "f": "new"}, []string{"f=new", "staged=old"}},
		{map[string]string{"staged-old": "old", "f": "new"}, []string{"f=new", "staged=old"}},
	} {
		dir, host := dirWith(t, c.files)
		must(t, dir.Mend("staged", "f"))
		expectFiles(t, host, c.want...)
	}
}

func TestMendTakesBackAHalfWrittenMountedFileButNotARepair(t *testing.T) {
	for present, want := range map[string][]string{
		"ne":       {"f=old text", "source=old text", "staged=new"},
		"nld":      {"f=old text", "source=old text", "staged=new"},
		"old text": {"f=old text", "source=old text", "staged=old text"},
		"fix":      {"f=fix", "source=fix", "staged=old text"},
	} {
		dir, host := dirWith(t, map[string]string{"f": "", "source": present, "staged": "new", "staged-old": "old text"})
		err := unix.Mount(host+"/source", host+"/f", "", unix.MS_BIND, "")
		if err != nil {
			t.Skipf("cannot mount: %v", err)
		}
		t.Cleanup(func() { _ = unix.Unmount(host+"/f", unix.MNT_DETACH) })
		must(t, dir.Mend("staged", "f"))
		expectFiles(t, host, want...)
	}
}
