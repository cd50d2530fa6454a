package store

import (
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"smartconfig/shared/reserve"
	"smartconfig/shared/systest"
)

// An inode that is freed may go to another program first. tmpfs gives out no number
// twice, so there an old number shows that nothing had to be freed.
func TestUpkeepMakesItsFilesFromSpares(t *testing.T) {
	h := Home{Dir: t.TempDir()}
	systest.SmallFilesystem(t, h.Dir, "tmpfs", 1000)
	reserve.Keep(h.Dir, reserve.Large, 1, upkeepSpares())
	spares := systest.Shell(t, h.Dir, `find spares -printf '<%i>'`)
	hog := systest.NewHog(t, h.Dir, systest.Inodes)

	filesystem := h.spending().fs()
	hog.Fill(t)
	systest.Must(t, filesystem.MkdirAll(h.path("dir"), 0o700))
	hog.Fill(t)
	file, err := filesystem.Create(h.path("dir/file"), vfs.WriteCategoryUnspecified)
	systest.Must(t, err)
	systest.Must(t, file.Close())

	for _, name := range []string{"dir", "dir/file"} {
		if inode := systest.Shell(t, h.Dir, `stat --printf '<%i>' `+name); !strings.Contains(spares, inode) {
			t.Errorf("%s was not made from a spare", name)
		}
	}
}

func TestTableIsWholeOnceSyncedOrClosed(t *testing.T) {
	syncTo := func(file vfs.File) error {
		_, err := file.SyncTo(1)
		return err
	}
	endings := map[string]func(vfs.File) error{
		"Sync": vfs.File.Sync, "SyncData": vfs.File.SyncData, "SyncTo": syncTo, "Close": vfs.File.Close,
	}
	for name, end := range endings {
		h := Home{Dir: t.TempDir()}
		file, err := h.spending().fs().Create(h.path("1.sst"), vfs.WriteCategoryUnspecified)
		systest.Must(t, err)
		_, err = file.Write([]byte("block"))
		systest.Must(t, err)
		if early := systest.Shell(t, h.Dir, "cat 1.sst"); early != "" {
			t.Errorf("a small write went out alone: %q", early)
		}
		systest.Must(t, end(file))
		if table := systest.Shell(t, h.Dir, "cat 1.sst"); table != "block" {
			t.Errorf("after %s the table holds %q", name, table)
		}
		if name != "Close" {
			systest.Must(t, file.Close())
		}
	}
}
