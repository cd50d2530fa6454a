// Package reserve sets room aside on a filesystem, and spends it once that is full.
//
// Whatever is freed on a full disk goes to the first program that asks, which is
// usually the one that filled it. So a reserve is mostly spares: empty files that
// own their blocks already, directories and links. One is renamed to where it is
// needed, and is never free in between.
//
// Some things cannot be made ahead, such as the next block of a directory. For
// those there is a ballast file. A piece of it is freed, the call is repeated at
// once, and what the call left over is taken back.
//
// Nothing is spent until a call has failed with ENOSPC. The figures of statfs
// only suggest what is lacking, since they count room that nobody can have.
package reserve

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/sys/unix"
)

// The names that a reserve has in its directory.
const (
	Ballast = "ballast"
	Spares  = "spares"
)

// Pool is the reserves that a job may draw on. Each call uses those on the
// filesystem of the directory that it writes in, which is given as a descriptor.
// The zero Pool has none. It is safe for concurrent use.
type Pool struct {
	mu     sync.Mutex // guards stocks and full
	stocks []*stock
	full   map[uint64]bool // the devices that have refused something

	// spending lets one call at a time have what was freed.
	spending sync.Mutex
}

// Add lets the pool draw on the reserves in some host directories, which need not exist.
// The last to be added is spent first.
func (p *Pool) Add(dirs ...string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, dir := range dirs {
		if !slices.ContainsFunc(p.stocks, func(s *stock) bool { return s.dir == dir }) {
			p.stocks = slices.Insert(p.stocks, 0, &stock{dir: dir})
		}
	}
}

// Refresh forgets what the pool has seen. Since then a disk may have got room
// again, and its reserve new spares.
func (p *Pool) Refresh() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.full = nil
	for i, s := range p.stocks {
		p.stocks[i] = &stock{dir: s.dir}
	}
}

func deviceOf(dir int) uint64 {
	var st unix.Stat_t
	_ = unix.Fstat(dir, &st) // no reserve is on device zero
	return st.Dev
}

// on returns the reserves on a device.
func (p *Pool) on(device uint64) []*stock {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(p.stocks), func(s *stock) bool { return !s.isOn(device) })
}

func (s *stock) isOn(device uint64) bool {
	var st unix.Stat_t
	return unix.Lstat(s.dir, &st) == nil && st.Mode&unix.S_IFMT == unix.S_IFDIR && st.Dev == device
}

// onOtherSubvolumes returns the reserves on the other subvolumes of dir's btrfs. Their spares
// cannot be moved to it, but what they free is free for all. They matter where
// snapshots of the root keep its own reserve from freeing anything.
func (p *Pool) onOtherSubvolumes(dir int) []*stock {
	here := volumeOf(dir)
	device := deviceOf(dir)
	if !here.isBtrfs() {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(p.stocks), func(s *stock) bool {
		there := volumeAt(s.dir)
		// The subvolume's number goes into the second half of the id.
		sameFilesystem := there.isBtrfs() && there.Fsid.Val[0] == here.Fsid.Val[0]
		return !sameFilesystem || s.isOn(device)
	})
}

// Holds returns the bytes and the inodes that are in reserve on a device.
func (p *Pool) Holds(device uint64) (bytes, inodes int64) {
	for _, s := range p.on(device) {
		spareBytes, spares := s.count()
		bytes += spareBytes + s.ballastSize()
		inodes += spares
	}
	return bytes, inodes
}

// Full reports whether an error says that a filesystem is out of blocks or inodes.
func Full(err error) bool { return errors.Is(err, unix.ENOSPC) }

// obtain makes something in the ordinary way while that works. From then on it
// takes a spare, and frees room for the ordinary way only if none will do.
func (p *Pool) obtain(dir int, ordinary func() error, fromSpare func(*stock) (taken bool, err error)) error {
	if !p.knownFull(dir) {
		err := ordinary()
		if !Full(err) {
			return err
		}
		p.noteFull(dir)
	}
	for _, s := range p.on(deviceOf(dir)) {
		taken, err := fromSpare(s)
		if taken || err != nil {
			return err
		}
	}
	return p.Retry(dir, ordinary)
}

func (p *Pool) knownFull(dir int) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.full) > 0 && p.full[deviceOf(dir)]
}

func (p *Pool) noteFull(dir int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.full == nil {
		p.full = map[uint64]bool{}
	}
	p.full[deviceOf(dir)] = true
}

// Mkdir makes a directory of mode 0700.
func (p *Pool) Mkdir(dir int, name string) error {
	return p.obtain(dir,
		func() error { return unix.Mkdirat(dir, name, 0o700) },
		func(s *stock) (bool, error) { return p.take(s, Directory, dir, name, isDirectory) })
}

// Symlink makes a symbolic link.
func (p *Pool) Symlink(dir int, name, target string) error {
	return p.obtain(dir,
		func() error { return unix.Symlinkat(target, dir, name) },
		func(s *stock) (bool, error) { return p.take(s, Link(target), dir, name, leadsTo(target)) })
}

// Create makes a file of mode 0600, which must not exist, writes its content, and
// returns it open and not yet synced. If it fails, it leaves no file.
func (p *Pool) Create(dir int, name string, content []byte) (fd int, err error) {
	fill := func(write func(func() error) error) error {
		err := write(func() error { return writeAll(fd, content) })
		if err != nil {
			unix.Close(fd)
			_ = unix.Unlinkat(dir, name, 0) // the write's error says more
		}
		return err
	}
	ordinary := func() (err error) {
		fd, err = openat(dir, name, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL)
		if err != nil {
			return err
		}
		return fill(func(write func() error) error { return write() })
	}
	fromSpare := func(s *stock) (taken bool, err error) {
		fd, taken, err = p.takeFile(s, int64(len(content)), dir, name)
		if !taken {
			return false, err
		}
		return true, fill(func(write func() error) error { return p.Retry(dir, write) })
	}
	err = p.obtain(dir, ordinary, fromSpare)
	return fd, err
}

// Furnish puts an empty file at a host path, with room for size bytes if there is such
// a spare. It is for a caller that opens the file itself, and reports whether it had a spare.
func (p *Pool) Furnish(path string, size int64) bool {
	return p.furnish(path, func(s *stock, dir int, name string) bool {
		fd, taken, _ := p.takeFile(s, size, dir, name)
		if taken {
			unix.Close(fd)
		}
		return taken
	})
}

// FurnishDir puts an empty directory at a host path, if there is a spare one.
func (p *Pool) FurnishDir(path string) {
	p.furnish(path, func(s *stock, dir int, name string) bool {
		taken, _ := p.take(s, Directory, dir, name, isDirectory)
		return taken
	})
}

// furnish hides errors, since its caller goes on to meet them in the ordinary way.
func (p *Pool) furnish(path string, take func(s *stock, dir int, name string) bool) bool {
	parent, err := os.Open(filepath.Dir(path))
	if err != nil {
		return false
	}
	defer parent.Close()
	dir := int(parent.Fd())
	return slices.ContainsFunc(p.on(deviceOf(dir)), func(s *stock) bool { return take(s, dir, filepath.Base(path)) })
}

// writeAll starts at the beginning of the file, so it can be repeated.
func writeAll(fd int, content []byte) error {
	for written := 0; written < len(content); {
		n, err := unix.Pwrite(fd, content[written:], int64(written))
		switch {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			return err
		case n == 0:
			return io.ErrShortWrite
		default:
			written += n
		}
	}
	return nil
}

// openat follows no link and waits for no FIFO.
func openat(dir int, name string, flags int) (int, error) {
	for {
		fd, err := unix.Openat(dir, name, flags|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0o600)
		if !errors.Is(err, unix.EINTR) {
			return fd, err
		}
	}
}
