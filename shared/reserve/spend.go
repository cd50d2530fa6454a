package reserve

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// patience is how long a call is repeated after room was freed for it. xfs frees
	// an inode in the background, and a pause would let another writer have it.
	patience = 10 * time.Millisecond
	// fewBlocks is the free space below which blocks may be what is lacking.
	fewBlocks = 1 << 20
	// maxRounds of freeing use up any reserve.
	maxRounds = 64
)

// ErrNoInodes is ENOSPC from a filesystem that has room for data, but not for another file.
var ErrNoInodes error = noInodesError{}

type noInodesError struct{}

func (noInodesError) Error() string { return "no inodes left on device" }
func (noInodesError) Unwrap() error { return unix.ENOSPC }

// volume is what statfs says of a filesystem.
type volume struct{ unix.Statfs_t }

func volumeOf(dir int) (v volume) {
	_ = unix.Fstatfs(dir, &v.Statfs_t) // it is only a hint
	return v
}

func volumeAt(path string) (v volume) {
	_ = unix.Statfs(path, &v.Statfs_t) // as above
	return v
}

func (v *volume) available() int64  { return int64(v.Bavail) * v.Frsize }
func (v *volume) lacksBlocks() bool { return v.Blocks > 0 && v.available() < fewBlocks }
func (v *volume) lacksInodes() bool { return v.Files > 0 && v.Ffree == 0 }
func (v *volume) isBtrfs() bool     { return v.Type == unix.BTRFS_SUPER_MAGIC }

// piece is how much of the ballast is freed at first. xfs makes or moves no name
// unless the most that this could take is free, which is some fifty blocks.
func (v *volume) piece() int64 {
	if v.Type == unix.XFS_SUPER_MAGIC || v.isBtrfs() {
		return 256 << 10
	}
	return 32 << 10
}

// blame tells a lack of inodes from one of blocks.
func (v *volume) blame(err error) error {
	// xfs makes inodes out of free blocks, and so reports none when it has no blocks.
	blocksAreTheCause := v.Type == unix.XFS_SUPER_MAGIC && v.lacksBlocks()
	if Full(err) && v.lacksInodes() && !blocksAreTheCause {
		return ErrNoInodes
	}
	return err
}

// Blame returns ErrNoInodes in place of an ENOSPC that came of a lack of inodes
// at a host path, and any other error as it is.
func Blame(path string, err error) error {
	if !Full(err) {
		return err
	}
	v := volumeAt(path)
	return v.blame(err)
}

// Retry makes a call that writes in dir. For as long as that fails for want of
// room, it frees some, more each time, and makes the call again. The call
// must be safe to repeat, and must not itself use the pool.
func (p *Pool) Retry(dir int, call func() error) error {
	err := call()
	if !Full(err) {
		return err
	}
	p.spending.Lock()
	defer p.spending.Unlock()
	for _, s := range append(p.on(deviceOf(dir)), p.onOtherSubvolumes(dir)...) {
		if Full(err) {
			err = s.spendOn(call, err)
		}
	}
	v := volumeOf(dir)
	return v.blame(err)
}

// RetryAt is Retry for a host directory.
func (p *Pool) RetryAt(path string, call func() error) error {
	err := call()
	if !Full(err) {
		return err
	}
	dir, openErr := os.Open(path)
	if openErr != nil {
		return err
	}
	defer dir.Close()
	return p.Retry(int(dir.Fd()), call)
}

// spendOn returns the call's last error, which at first is err.
func (s *stock) spendOn(call func() error, err error) error {
	ballast := s.openBallast(0)
	defer ballast.close()
	before := ballast.size
	var piece int64
	for round := 0; Full(err) && round < maxRounds; round++ {
		v := volumeAt(s.dir)
		piece = v.piece()
		if !s.free(ballast, &v, round) {
			break
		}
		err = s.repeatBriefly(call)
		if Full(err) {
			// Journalling filesystems may hand out freed blocks only after a commit.
			s.sync()
			err = call()
		}
	}
	ballast.growTo(before, piece/8)
	return err
}

// free gives up a portion of whatever seems to be lacking, and reports whether there was any.
func (s *stock) free(ballast *ballast, v *volume, round int) (freed bool) {
	portion := 1 << min(round, 10)
	// statfs does not show that a btrfs lacks room for metadata. Padding cannot be
	// taken back, so it is given up slowly. One piece is seldom enough for a call,
	// and another writer takes it before the next is freed.
	if round > 0 || !v.lacksBlocks() {
		freed = s.discard(2, padding)
	}
	if freed && !v.lacksBlocks() {
		return true
	}
	if v.lacksInodes() {
		freed = s.discard(portion, append(files(), Directory)...) || freed
		if !v.lacksBlocks() {
			return freed
		}
	}
	if ballast.shrink(int64(portion)*v.piece()) || freed {
		return true
	}
	largestFirst := files()
	slices.Reverse(largestFirst)
	return s.discard(portion, largestFirst...)
}

// repeatBriefly makes a call again and again, until it finds room or patience runs out.
func (s *stock) repeatBriefly(call func() error) error {
	err := call()
	for began := time.Now(); Full(err) && time.Since(began) < patience; {
		volumeAt(s.dir) // a statfs makes xfs start on the inodes that it has yet to free
		err = call()
	}
	return err
}

func (s *stock) sync() {
	dir, err := os.Open(s.dir)
	if err != nil {
		return
	}
	defer dir.Close()
	_ = unix.Syncfs(int(dir.Fd())) // the call that follows tells whether it helped
}

// ballast is the open ballast file. If there is none, every call on it fails.
type ballast struct {
	fd   int
	size int64
}

func (s *stock) ballastSize() int64 {
	info, err := os.Lstat(filepath.Join(s.dir, Ballast))
	if err != nil {
		return 0
	}
	return info.Size()
}

func (s *stock) openBallast(flags int) *ballast {
	fd, err := openat(unix.AT_FDCWD, filepath.Join(s.dir, Ballast), unix.O_WRONLY|flags)
	if err != nil {
		return &ballast{fd: -1}
	}
	return &ballast{fd: fd, size: s.ballastSize()}
}

func (b *ballast) close() { unix.Close(b.fd) }

func (b *ballast) shrink(by int64) bool {
	size := max(b.size-by, 0)
	if b.size == 0 || unix.Ftruncate(b.fd, size) != nil {
		return false
	}
	b.size = size
	return true
}

// growTo gets as near to size as there is room for. It goes in steps, since
// btrfs frees nothing of what one call allocated until all of that is given up.
func (b *ballast) growTo(size, step int64) {
	for b.size < size {
		step = min(step, size-b.size)
		if b.extend(step) != nil {
			return
		}
		b.size += step
	}
}

// extend writes zeros where blocks cannot be allocated ahead, as on the ext2 of an older /boot.
func (b *ballast) extend(by int64) error {
	err := unix.Fallocate(b.fd, 0, b.size, by)
	if !errors.Is(err, unix.EOPNOTSUPP) {
		return err
	}
	written, err := unix.Pwrite(b.fd, make([]byte, by), b.size)
	if err != nil {
		return err
	}
	if int64(written) < by {
		return unix.ENOSPC
	}
	return nil
}
