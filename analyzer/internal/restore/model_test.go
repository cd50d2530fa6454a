package restore_test

import (
	"encoding/binary"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"smartconfig/analyzer/internal/restore"
	"smartconfig/shared/entry"
)

var modelSeeds = flag.Int("model-seeds", 12, "how many random histories the model test tries")

// vandal does random things to a tree. Many of them fail, which does no harm.
type vandal struct {
	*rand.Rand
	etc string
}

func (v vandal) path() string {
	path := v.etc
	for range 1 + v.IntN(3) {
		path += "/" + []string{"a", "b", "c d", "e\xff"}[v.IntN(4)]
	}
	return path
}

// victim is a path that does not lead through a link, which could point anywhere.
func (v vandal) victim() string {
	path := v.path()
	for i := len(v.etc) + 1; i < len(path); i++ {
		if info, err := os.Lstat(path[:i]); path[i] == '/' && (err != nil || !info.IsDir()) {
			return path[:i]
		}
	}
	return path
}

func (v vandal) acl() []byte {
	acl := binary.LittleEndian.AppendUint32(nil, 2)
	for _, tag := range []uint32{0x01, 0x02, 0x04, 0x10, 0x20} { // owner, a user, group, mask, others
		permissions, id := uint32(v.IntN(8)), ^uint32(0)
		switch tag {
		case 0x01:
			permissions = 7
		case 0x02:
			id = uint32(1 + v.IntN(3))
		}
		acl = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(acl, permissions<<16|tag), id)
	}
	return acl
}

func (v vandal) strike() {
	path := v.victim()
	_, notLink := os.Readlink(path)
	switch action := v.IntN(12); {
	case action < 3 && notLink != nil:
		_ = os.WriteFile(path, []byte(strings.Repeat(fmt.Sprintln(v.IntN(20)), v.IntN(4))), 0o644)
	case action < 5:
		_ = os.Mkdir(path, 0o755)
	case action == 5:
		_ = os.RemoveAll(path)
	case action == 6:
		_ = os.RemoveAll(path)
		_ = os.Symlink([]string{"a", "/etc/b", "../nowhere"}[v.IntN(3)], path)
	case action == 7:
		_ = os.Rename(path, v.victim())
	case action == 8 && notLink != nil:
		_ = unix.Chmod(path, uint32(0o700|v.IntN(0o10000)))
	case action == 9 && os.Geteuid() == 0:
		_ = os.Lchown(path, v.IntN(3), v.IntN(3))
	case action == 10:
		_ = unix.Lsetxattr(path, []string{entry.AccessACL, entry.DefaultACL}[v.IntN(2)], v.acl(), 0)
	default:
		_ = unix.Lsetxattr(path, fmt.Sprint("user.", v.IntN(2)), []byte{byte(v.IntN(3))}, 0)
	}
}

func TestRestoreToAnyPointEqualsTheCopyTakenThen(t *testing.T) {
	for seed := range uint64(*modelSeeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			f := newFixture(t, ":")
			v := vandal{rand.New(rand.NewPCG(seed, 1)), f.root + "/etc"}
			copies := map[entry.ID]picture{f.point(): f.picture()}
			for range 12 {
				for range 1 + v.IntN(40) {
					v.strike()
				}
				if v.IntN(3) > 0 { // or else the restore meets changes that were never recorded
					copies[f.point()] = f.picture()
				}
				if v.IntN(2) == 0 {
					continue
				}
				before, points := f.picture(), slices.Sorted(maps.Keys(copies))
				point := points[v.IntN(len(points))]
				outcome := f.restore(restore.At(point, nil), plainly)
				f.expect(copies[point])
				if v.IntN(3) == 0 && outcome.Set != 0 {
					f.restore(f.undoOf(outcome.Set), plainly)
					f.expect(before)
				}
			}
		})
	}
}
