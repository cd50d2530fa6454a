package view

import (
	"errors"
	"io/fs"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"smartconfig/shared/entry"
	"smartconfig/shared/sysroot"
	"smartconfig/shared/systest"
)

func scratch(t *testing.T) (dir string, disk *Disk) {
	t.Helper()
	dir = systest.Root(t, map[string]string{"/etc/a": "a", "/etc/d/one": "1", "/etc/d/.hidden": "", "/usr/lib/x": "x"})
	systest.Shell(t, dir, "ln -s usr/lib lib; ln -s /etc/a etc/abs; ln -s ../../../../etc/a etc/up; ln -s loop etc/loop; ln -s /dev/null etc/null; mkfifo etc/fifo")
	root, err := sysroot.Open(dir)
	systest.Must(t, err)
	t.Cleanup(root.Close)
	return dir, NewDisk(root)
}

func look(t *testing.T, disk *Disk, overlay Overlay) *View {
	t.Helper()
	v := disk.With(overlay).View()
	t.Cleanup(func() { v.Close() })
	return v
}

func holding(content string) File {
	return File{State: entry.State{Kind: entry.File}, Content: []byte(content)}
}

func TestRead(t *testing.T) {
	_, disk := scratch(t)
	of := func(state entry.State) File { return File{State: state} }
	for _, c := range []struct {
		name, path string
		overlay    Overlay
		want       string
		err        error
	}{
		{"an absolute link stays inside", "/etc/abs", nil, "a", nil},
		{"so does one that climbs", "/etc/up", nil, "a", nil},
		{"the null device", "/etc/null", nil, "", nil},
		{"a loop", "/etc/loop", nil, "", unix.ELOOP},
		{"a FIFO", "/etc/fifo", nil, "", ErrNotRegular},
		{"below a file", "/etc/a/b", nil, "", fs.ErrNotExist},
		{"a link into the overlay", "/etc/abs", Overlay{"/etc/a": holding("new")}, "new", nil},
		{"laid by way of a link", "/usr/lib/x", Overlay{"/lib/x": holding("new")}, "new", nil},
		{"a supposed link", "/etc/d/x", Overlay{"/etc/d": of(entry.State{Kind: entry.Link, Target: "../lib"})}, "x", nil},
		{"a directory in place of a link", "/lib/x", Overlay{"/lib": of(entry.State{Kind: entry.Dir})}, "", fs.ErrNotExist},
		{"in a removed directory", "/etc/d/one", Overlay{"/etc/d": {}}, "", fs.ErrNotExist},
		{"in an implied directory", "/opt/a/b", Overlay{"/opt/a/b": holding("b")}, "b", nil},
		{"a fingerprint keeps its content", "/etc/a", Overlay{"/etc/a": of(entry.State{Kind: entry.Fingerprint, Size: 1})}, "a", nil},
		{"content that was let go", "/etc/a", Overlay{"/etc/a": of(entry.State{Kind: entry.File, Size: 1})}, "", ErrNotKept},
	} {
		if got, err := look(t, disk, c.overlay).Read(c.path); got != c.want || !errors.Is(err, c.err) {
			t.Errorf("%s: got %q, %v", c.name, got, err)
		}
	}
}

func TestGlobAndWalkSeeTheOverlay(t *testing.T) {
	_, disk := scratch(t)
	v := look(t, disk, Overlay{"/etc/d/one": {}, "/etc/d/two": holding(""), "/etc/d/e/three": holding("")})
	if matches, err := v.Glob("/etc/[!x]/*"); err != nil || strings.Join(matches, " ") != "/etc/d/e /etc/d/two" {
		t.Errorf("Glob: %v, %v", matches, err)
	}
	var walked []string
	v.Walk("/etc/d", func(path string, _ sysroot.Info, _ error) { walked = append(walked, path) })
	if got := strings.Join(walked, " "); got != "/etc/d/.hidden /etc/d/e /etc/d/e/three /etc/d/two" {
		t.Errorf("Walk: %s", got)
	}
}

func TestTheDiskIsReadOnce(t *testing.T) {
	dir, disk := scratch(t)
	first, _ := look(t, disk, nil).Read("/etc/a")
	systest.Shell(t, dir, "rm etc/a")
	if again, err := look(t, disk, Overlay{"/etc/b": holding("")}).Read("/etc/a"); again != first || err != nil {
		t.Errorf("got %q, %v", again, err)
	}
}
