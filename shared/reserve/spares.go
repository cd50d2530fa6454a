package reserve

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// Spare is a kind of spare. Those of one kind are called KIND.0, KIND.1 and so on.
type Spare struct {
	kind   string
	size   int64  // the room that one takes
	target string // of a link
}

// The kinds of file come in sizes that are a factor of four apart.
const (
	smallestFile = 4 << 10
	largestFile  = 1 << 20

	filePrefix = "file-"
	linkPrefix = "link-"
)

// Directory is the spare for a directory.
var Directory = Spare{kind: "dir", size: smallestFile}

// padding holds room in the metadata of btrfs, which is apart from that for data.
// Once it is used up, btrfs refuses even a rename, but still deletes files.
var padding = Spare{kind: "padding", size: 256 << 10}

// File returns the spare for a file of the given size.
func File(size int64) Spare {
	room := int64(smallestFile)
	for room < min(size, largestFile) {
		room *= 4
	}
	return Spare{kind: filePrefix + strconv.FormatInt(room, 10), size: room}
}

// Link returns the spare for a symbolic link. A link's target cannot be changed,
// so each target is a kind of its own.
func Link(target string) Spare {
	const inInode = 60 // ext4 gives a longer target a block
	hash := sha256.Sum256([]byte(target))
	spare := Spare{kind: fmt.Sprintf("%s%x", linkPrefix, hash[:8]), target: target}
	if len(target) >= inInode {
		spare.size = smallestFile
	}
	return spare
}

// files returns every kind of file, smallest first.
func files() []Spare {
	var all []Spare
	for size := int64(smallestFile); size <= largestFile; size *= 4 {
		all = append(all, File(size))
	}
	return all
}

// stock is one reserve.
type stock struct {
	dir string

	mu      sync.Mutex          // guards byKind and touched
	byKind  map[string][]string // the spares that are left; nil until listed
	touched bool
}

func (s *stock) openSpares() (int, error) {
	return openat(unix.AT_FDCWD, filepath.Join(s.dir, Spares), unix.O_RDONLY|unix.O_DIRECTORY)
}

// names lists the directory of spares. One that cannot be read has none.
func (s *stock) names() []string {
	fd, err := s.openSpares()
	if err != nil {
		return nil
	}
	dir := os.NewFile(uintptr(fd), Spares)
	defer dir.Close()
	names, _ := dir.Readdirnames(0)
	return names
}

// listed returns the names of the spares that are left, by kind. The caller holds mu.
func (s *stock) listed() map[string][]string {
	if s.byKind == nil {
		s.byKind = map[string][]string{}
		for _, name := range s.names() {
			kind, _, _ := strings.Cut(name, ".")
			s.byKind[kind] = append(s.byKind[kind], name)
		}
	}
	return s.byKind
}

func (s *stock) count() (bytes, spares int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, names := range s.listed() {
		spares += int64(len(names))
	}
	for _, spare := range files() {
		bytes += spare.size * int64(len(s.byKind[spare.kind]))
	}
	return bytes, spares
}

// next gives out the name of a spare, once. Another process may have taken it.
func (s *stock) next(spares int, kind Spare) (name string, found bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	names := s.listed()[kind.kind]
	if len(names) == 0 {
		return "", false
	}
	if !s.touched {
		s.touched = true
		for _, seal := range s.byKind[sealKind] {
			_ = unix.Unlinkat(spares, seal, 0) // if it stays, the reserve is only made up later
		}
	}
	s.byKind[kind.kind] = names[:len(names)-1]
	return names[len(names)-1], true
}

// take renames a spare of one kind that passes a test to name, which must not exist.
func (p *Pool) take(s *stock, kind Spare, dir int, name string, usable func(spares int, spare string) bool) (taken bool, err error) {
	spares, err := s.openSpares()
	if err != nil {
		return false, nil // a reserve need not have spares
	}
	defer unix.Close(spares)
	for {
		spare, found := s.next(spares, kind)
		if !found {
			return false, nil
		}
		if !usable(spares, spare) {
			continue
		}
		err := p.Retry(dir, func() error { return unix.Renameat2(spares, spare, dir, name, unix.RENAME_NOREPLACE) })
		switch {
		case err == nil:
			return true, nil
		case Full(err):
			return false, err
		case !errors.Is(err, unix.ENOENT):
			// Such as EXDEV between two mounts of one filesystem. The ordinary way may still work.
			return false, nil
		}
	}
}

// takeFile takes the smallest file that has room for size bytes, or else the
// largest there is. It opens the file before it moves it, since in its new
// directory a user might put another in its place.
func (p *Pool) takeFile(s *stock, size int64, dir int, name string) (fd int, taken bool, err error) {
	fd = -1
	open := func(spares int, spare string) bool {
		unix.Close(fd)
		fd, _ = openat(spares, spare, unix.O_WRONLY)
		var st unix.Stat_t
		return unix.Fstat(fd, &st) == nil && st.Mode&unix.S_IFMT == unix.S_IFREG && st.Size == 0 && st.Nlink == 1
	}
	kinds := files()
	fitting := slices.Index(kinds, File(size))
	slices.Reverse(kinds[:fitting])
	for _, kind := range slices.Concat(kinds[fitting:], kinds[:fitting]) {
		taken, err = p.take(s, kind, dir, name, open)
		if taken {
			return fd, true, nil
		}
		if err != nil {
			break
		}
	}
	unix.Close(fd)
	return -1, false, err
}

func isDirectory(spares int, spare string) bool {
	var st unix.Stat_t
	return unix.Fstatat(spares, spare, &st, unix.AT_SYMLINK_NOFOLLOW) == nil && st.Mode&unix.S_IFMT == unix.S_IFDIR
}

func leadsTo(target string) func(int, string) bool {
	return func(spares int, spare string) bool {
		buffer := make([]byte, len(target)+1)
		n, err := unix.Readlinkat(spares, spare, buffer)
		return err == nil && string(buffer[:n]) == target
	}
}

// discard deletes up to limit spares, of the first of the kinds that there are,
// and reports whether it deleted any.
func (s *stock) discard(limit int, kinds ...Spare) bool {
	spares, err := s.openSpares()
	if err != nil {
		return false
	}
	defer unix.Close(spares)
	deleted := 0
	for len(kinds) > 0 && deleted < limit {
		name, found := s.next(spares, kinds[0])
		if !found {
			kinds = kinds[1:]
		} else if remove(spares, name) == nil {
			deleted++
		}
	}
	return deleted > 0
}

func remove(spares int, name string) error {
	err := unix.Unlinkat(spares, name, 0)
	if errors.Is(err, unix.EISDIR) {
		return unix.Unlinkat(spares, name, unix.AT_REMOVEDIR)
	}
	return err
}
