package sysroot

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/sys/unix"

	"smartconfig/shared/entry"
	"smartconfig/shared/systest"
)

func open(t *testing.T, script string) (*Root, *Cursor) {
	t.Helper()
	dir := systest.Root(t, nil)
	systest.Shell(t, dir, script)
	root, err := Open(dir)
	systest.Must(t, err)
	cursor := root.Cursor(func(path string) bool { return entry.Within(path, "/etc") })
	t.Cleanup(root.Close)
	t.Cleanup(cursor.Close)
	return root, cursor
}

func TestLinksResolveInsideTheRoot(t *testing.T) {
	root, _ := open(t, `mkdir -p data/var; ln -s /data/var var; ln -s ../../../../../etc up; ln -s loop loop
		ln -s /etc/passwd etc/absolute; echo inside >etc/passwd`)
	for path, want := range map[string]string{
		"/var/lib/new": "/data/var/lib/new", "/up/passwd": "/etc/passwd", "/var/../x": "/data/x", "/../..": "/",
	} {
		if got, err := root.Resolve(path); got != want || err != nil {
			t.Errorf("%s: got %s, %v; want %s", path, got, err, want)
		}
	}
	if _, err := root.Resolve("/loop/x"); !errors.Is(err, unix.ELOOP) {
		t.Errorf("loop: %v", err)
	}
	if content, err := root.ReadFile("/etc/absolute", 100); string(content) != "inside\n" {
		t.Errorf("read %q, %v", content, err)
	}
}

func TestReadFileRefusesWhatIsNotASmallRegularFile(t *testing.T) {
	root, _ := open(t, "mkfifo etc/pipe; echo 12345 >etc/big")
	for _, path := range []string{"/etc/pipe", "/etc/big", "/etc", "/etc/none"} {
		if _, err := root.ReadFile(path, 4); err == nil || errors.Is(err, fs.ErrNotExist) != (path == "/etc/none") {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestCursorFollowsOnlyTheAdministratorsLinksAndNoneWhereGuarded(t *testing.T) {
	root, cursor := open(t, "mkdir -p real/sub; ln -s /real link; ln -s /real etc/link; ln -s /real users")
	if _, err := cursor.Dir("/link/sub"); err != nil {
		t.Error(err)
	}
	if _, err := cursor.Dir("/etc/link/sub"); !errors.Is(err, ErrLink) {
		t.Errorf("guarded: %v", err)
	}
	if _, err := cursor.Dir("/etc/../.."); err == nil {
		t.Error("climbed out of the root")
	}
	systest.NeedRoot(t)
	systest.Must(t, os.Lchown(root.HostPath("/users"), 1000, 1000))
	if _, err := cursor.Dir("/users/sub"); !errors.Is(err, ErrLink) {
		t.Errorf("a user's link: %v", err)
	}
}

func TestOversizedFileIsHashedWithinBounds(t *testing.T) {
	_, cursor := open(t, "printf 1234 >etc/fits; printf 12345 >etc/over; truncate -s 1T etc/huge; mkfifo etc/pipe")
	for path, want := range map[string]string{
		"/etc/fits": `file  4 "1234" true`, "/etc/over": `fingerprint oversized 5 "" true`,
		"/etc/huge": `fingerprint oversized 1099511627776 "" false`, "/etc/pipe": `deleted  0 "" false`,
	} {
		r, _, err := cursor.Read(path, 4)
		hashed := r.Hash == entry.Sum([]byte("12345")[:min(r.Size, 5)])
		if got := fmt.Sprintf("%v %s %d %q %v", r.Kind, r.Withheld, r.Size, r.Content, hashed); got != want || err != nil {
			t.Errorf("%s: got %s, %v; want %s", path, got, err, want)
		}
	}
}

func TestFUSEMountIsNeverAsked(t *testing.T) {
	systest.NeedRoot(t)
	root, cursor := open(t, "mkdir etc/fuse home")
	for _, path := range []string{"/etc/fuse", "/home"} {
		// No server ever reads this descriptor, so any request would hang.
		device, err := os.OpenFile("/dev/fuse", os.O_RDWR, 0)
		if err == nil {
			defer device.Close()
			err = unix.Mount("test", root.HostPath(path), "fuse.test", 0, fmt.Sprintf("fd=%d,rootmode=40000,user_id=0,group_id=0", device.Fd()))
		}
		if err != nil {
			systest.Lacking(t, "FUSE: "+err.Error())
		}
		t.Cleanup(func() { systest.Must(t, unix.Unmount(root.HostPath(path), unix.MNT_DETACH|unix.UMOUNT_NOFOLLOW)) })
		if _, _, err := cursor.Read(path+"/x", 100); !errors.Is(err, ErrForeign) {
			t.Errorf("below %s: %v", path, err)
		}
		if _, _, err := cursor.Read(path, 100); !errors.Is(err, ErrForeign) {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestMountTableIsReadAsTheKernelWritesIt(t *testing.T) {
	got := parseMounts("36 35 98:0 /a /mnt/my\\040disk rw,noatime master:1 shared:2 - ext4 /dev/root ro,errors=continue\nnonsense\n")
	want := []Mount{{"36", unix.Mkdev(98, 0), "/mnt/my disk", "ext4", "/dev/root", []string{"rw", "noatime"}, []string{"ro", "errors=continue"}}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func FuzzParseMounts(f *testing.F) {
	f.Add("36 35 98:0 / /mnt\\040x rw - ext4 /dev/root rw\n")
	f.Fuzz(func(t *testing.T, table string) {
		for _, mount := range parseMounts(table) {
			if len(mount.Point) > len(table) || len(mount.Options) == 0 {
				t.Errorf("%q gives %+v", table, mount)
			}
		}
	})
}

func TestAFileThatIsRenamedIntoPlaceIsReadWhole(t *testing.T) {
	root, _ := open(t, "printf short >etc/a; printf 'rather longer' >etc/b")
	a, b := root.HostPath("/etc/a"), root.HostPath("/etc/b")
	var (
		done     atomic.Bool
		swapping sync.WaitGroup
	)
	swapping.Go(func() {
		for !done.Load() {
			_ = unix.Renameat2(unix.AT_FDCWD, a, unix.AT_FDCWD, b, unix.RENAME_EXCHANGE)
		}
	})
	defer swapping.Wait()
	defer done.Store(true)
	for range 20_000 {
		if content, err := root.ReadFile("/etc/a", 100); string(content) != "short" && string(content) != "rather longer" {
			t.Fatalf("read %q, %v", content, err)
		}
	}
}

func TestARemountKeepsTheOtherOptions(t *testing.T) {
	dir := systest.Root(t, nil)
	systest.Tmpfs(t, dir, 1<<20)
	systest.Must(t, unix.Mount("", dir, "", unix.MS_REMOUNT|unix.MS_RDONLY|unix.MS_LAZYTIME|unix.MS_NOSUID|unix.MS_NOATIME, ""))
	describe := func() Mount {
		mounts, err := Mounts()
		systest.Must(t, err)
		mount, _ := MountOf(mounts, dir)
		return mount
	}
	before, mount := describe(), FindReadOnlyMount(dir)
	systest.Must(t, mount.MakeWritable())
	systest.Write(t, dir+"/a", "a")
	systest.Must(t, mount.PutBack())
	if after := describe(); !reflect.DeepEqual(before, after) {
		t.Errorf("%v became %v", before, after)
	}
}
