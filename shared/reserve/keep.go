package reserve

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Size bounds the bytes of a reserve's ballast, and apart from that those of its spares
// and its padding. So does a sixteenth of the filesystem.
type Size int64

const (
	// Large is enough for a whole /etc.
	Large Size = 16 << 20
	// Small is for a filesystem with a few recorded paths, such as /boot.
	Small Size = 2 << 20
)

const (
	// MaxSpares bounds the inodes that a reserve takes. So does an eighth of the filesystem's.
	MaxSpares = 8192
	// copies is how many times over a reserve can replace what it is kept for.
	copies = 2

	// sealKind names the empty file which says that no spare has been taken since
	// the reserve was made up, and for which edition that was.
	sealKind = "seal"
)

// budget returns the size of a reserve's ballast, and of its spares.
func (v *volume) budget(size Size) int64 {
	return min(int64(size), int64(v.Blocks)*v.Frsize/16) &^ (smallestFile - 1)
}

// affords reports whether the volume of a host directory has plenty of room for a budget.
func (v *volume) affords(dir string, bytes int64) bool {
	room := v.available()
	if v.isBtrfs() {
		// Padding that took the last of it would stop every program from making files.
		room = min(room, roomForMetadata(dir, room))
	}
	return bytes > 0 && room >= 4*bytes
}

func sealName(edition uint64) string { return sealKind + "." + strconv.FormatUint(edition, 10) }

// Due reports whether Keep has work to do in a host directory, and room to do it:
// some of the reserve was spent, or it was made for another edition. It is quick.
func Due(dir string, size Size, edition uint64) bool {
	s := &stock{dir: dir}
	v := volumeAt(dir)
	bytes := v.budget(size)
	_, err := os.Lstat(filepath.Join(dir, Spares, sealName(edition)))
	lacking := errors.Is(err, fs.ErrNotExist) || s.ballastSize() < bytes
	return lacking && v.affords(dir, bytes)
}

// Keep makes up the reserve in a host directory, if there is plenty of room. The
// needs are a spare for each thing that may have to be written again, most
// important first. A reserve is a precaution, so a filesystem that cannot keep one
// goes without.
func Keep(dir string, size Size, edition uint64, needs []Spare) {
	s := &stock{dir: dir}
	v := volumeAt(dir)
	bytes := v.budget(size)
	if !v.affords(dir, bytes) {
		return
	}
	ballast := s.openBallast(unix.O_CREAT)
	defer ballast.close()
	if unix.Flock(ballast.fd, unix.LOCK_EX|unix.LOCK_NB) != nil {
		return // another process is doing the same
	}
	defer func() { _ = unix.Flock(ballast.fd, unix.LOCK_UN) }()
	_ = unix.Fchmod(ballast.fd, 0o600) // the umask can only have made it stricter
	ballast.growTo(bytes, 256<<10)
	_ = s.makeUp(&v, choose(&v, bytes, needs), sealName(edition)) // after a failure there is no seal, so Due stays true
}

// choose names the spares to keep, within a budget of bytes and of inodes.
func choose(v *volume, bytes int64, needs []Spare) map[string]Spare {
	inodes := MaxSpares
	if v.Files > 0 {
		inodes = int(min(MaxSpares, v.Files/8))
	}
	chosen := map[string]Spare{}
	counts := map[string]int{}
	add := func(spare Spare) {
		chosen[fmt.Sprintf("%s.%d", spare.kind, counts[spare.kind])] = spare
		counts[spare.kind]++
	}
	if v.isBtrfs() {
		for range bytes / padding.size {
			add(padding)
		}
	}
	// The store's own commits and a trial's record need a few files too.
	own := slices.Concat(slices.Repeat([]Spare{File(4 << 10)}, 12), slices.Repeat([]Spare{File(16 << 10)}, 4))
	for _, spare := range slices.Concat(own, slices.Repeat(needs, copies)) {
		if spare.size <= bytes && len(chosen) < inodes {
			bytes -= spare.size
			add(spare)
		}
	}
	return chosen
}

// makeUp leaves exactly the wanted spares, and then the seal.
func (s *stock) makeUp(v *volume, wanted map[string]Spare, seal string) error {
	if v.Files > 0 && v.Ffree < 2*uint64(len(wanted)) {
		return ErrNoInodes
	}
	path := filepath.Join(s.dir, Spares)
	if err := os.Mkdir(path, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	spares, err := s.openSpares()
	if err != nil {
		return err
	}
	defer unix.Close(spares)
	if err := unix.Fchmod(spares, 0o700); err != nil {
		return err
	}
	for _, name := range s.names() {
		if _, kept := wanted[name]; kept {
			delete(wanted, name)
		} else if err := remove(spares, name); err != nil {
			return err
		}
	}
	for name, spare := range wanted {
		if err := spare.make(spares, name); err != nil {
			_ = remove(spares, name) // it may lack its room
			return err
		}
	}
	return Spare{kind: sealKind}.make(spares, seal)
}

func (s Spare) make(spares int, name string) error {
	if s.target != "" {
		return unix.Symlinkat(s.target, spares, name)
	}
	if s == Directory {
		if err := unix.Mkdirat(spares, name, 0o700); err != nil {
			return err
		}
		return unix.Fchmodat(spares, name, 0o700, 0)
	}
	fd, err := openat(spares, name, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	if err := unix.Fchmod(fd, 0o600); err != nil || s.size == 0 {
		return err
	}
	if s == padding {
		return pad(fd)
	}
	err = unix.Fallocate(fd, unix.FALLOC_FL_KEEP_SIZE, 0, s.size)
	if errors.Is(err, unix.EOPNOTSUPP) {
		return nil // its inode is still worth having
	}
	return err
}

// pad fills a file's extended attributes, which btrfs keeps with its metadata.
func pad(fd int) error {
	value := make([]byte, 3<<10) // it must fit in the smallest node of the tree
	for i := range int(padding.size) / len(value) {
		if err := unix.Fsetxattr(fd, "user.padding"+strconv.Itoa(i), value, 0); err != nil {
			return err
		}
	}
	return nil
}

// ForgetLinks deletes the spare links in a host directory's reserve. Their
// targets are the only thing in it that comes from history.
func ForgetLinks(dir string) {
	s := &stock{dir: dir}
	var links []Spare
	for _, name := range s.names() {
		if kind, _, _ := strings.Cut(name, "."); strings.HasPrefix(kind, linkPrefix) {
			links = append(links, Spare{kind: kind})
		}
	}
	s.discard(len(links), links...)
}
