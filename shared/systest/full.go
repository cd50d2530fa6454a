package systest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// Filesystems are those that SmallFilesystem can make.
var Filesystems = []string{"ext4", "xfs", "btrfs", "tmpfs"}

// SmallFilesystem mounts a filesystem on dir until the test ends. It has about as
// many inodes as asked for, except on btrfs, which has no fixed number.
func SmallFilesystem(tb testing.TB, dir, fstype string, inodes int) {
	tb.Helper()
	const size = 320 << 20 // mkfs.xfs makes nothing much smaller
	if fstype == "tmpfs" {
		mount(tb, "tmpfs", dir, "tmpfs", 0, fmt.Sprintf("mode=755,size=%d,nr_inodes=%d", size, inodes))
		return
	}
	const xfsInode = 512
	options := map[string]string{
		"ext4": fmt.Sprintf("-b 4096 -N %d", inodes),
		"xfs":  fmt.Sprintf("-i maxpct=%d", 1+100*xfsInode*int64(inodes)/size),
	}
	Bind(tb, NewDisk(tb, fstype, size, options[fstype]).Dir, dir)
}

// Shortage is what a full filesystem has run out of.
type Shortage string

// The shortages. On btrfs, running out of inodes is running out of room for metadata.
const (
	Blocks Shortage = "blocks"
	Inodes Shortage = "inodes"
)

// Hog fills a filesystem as a runaway log or spool does, running as root.
type Hog struct {
	dir      string
	shortage Shortage
	btrfs    bool

	mu    sync.Mutex // guards files
	files int
}

// NewHog makes a directory in dir for a hog to write in.
func NewHog(tb testing.TB, dir string, shortage Shortage) *Hog {
	tb.Helper()
	h := &Hog{dir: filepath.Join(dir, "hog"), shortage: shortage}
	Write(tb, filepath.Join(h.dir, "log"), "")
	var st unix.Statfs_t
	Must(tb, unix.Statfs(dir, &st))
	h.btrfs = st.Type == unix.BTRFS_SUPER_MAGIC
	return h
}

// Fill takes everything that is free. A sync can bring more to light, so it goes
// on until there is none after one.
func (h *Hog) Fill(tb testing.TB) {
	tb.Helper()
	dir, err := os.Open(h.dir)
	Must(tb, err)
	defer dir.Close()
	h.takeBulk()
	for took := true; took; {
		Must(tb, unix.Syncfs(int(dir.Fd())))
		took, err = h.take()
		if !errors.Is(err, unix.ENOSPC) {
			tb.Fatalf("fill %s: %v", h.dir, err)
		}
	}
}

// takeBulk saves time: it takes all but the last few MiB without writing them.
// On btrfs that also keeps the metadata from growing.
func (h *Hog) takeBulk() {
	var st unix.Statfs_t
	wanted := h.shortage == Blocks || h.btrfs
	if !wanted || unix.Statfs(h.dir, &st) != nil {
		return
	}
	bulk := int64(st.Bavail)*st.Frsize - 4<<20
	if bulk <= 0 {
		return
	}
	file, err := os.CreateTemp(h.dir, "bulk")
	if err != nil {
		return
	}
	defer file.Close()
	_ = unix.Fallocate(int(file.Fd()), 0, 0, bulk) // what it leaves is written
}

var logLines = make([]byte, 256<<10)

// take writes until that fails, and returns why.
func (h *Hog) take() (took bool, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.shortage == Inodes {
		return h.takeInodes()
	}
	log, err := os.OpenFile(filepath.Join(h.dir, "log"), os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return false, err
	}
	defer log.Close()
	// A filesystem that refuses a long write may still take a short one.
	for _, size := range []int{len(logLines), 4 << 10, 80} {
		for err = nil; err == nil; {
			var n int
			n, err = log.Write(logLines[:size])
			took = took || n > 0
		}
	}
	return took, err
}

func (h *Hog) takeInodes() (took bool, err error) {
	dir, err := os.Open(h.dir)
	if err != nil {
		return false, err
	}
	defer dir.Close()
	for ; ; h.files++ {
		if err := unix.Mknodat(int(dir.Fd()), h.name(h.files), unix.S_IFREG|0o600, 0); err != nil {
			return took, err
		}
		took = true
	}
}

func (h *Hog) name(file int) string {
	if h.btrfs {
		return fmt.Sprintf("%0*d", unix.NAME_MAX, file) // long names use up its metadata sooner
	}
	return strconv.Itoa(file)
}

// Compete tries again every millisecond, and takes anything that was freed,
// until stop is called or the test ends.
func (h *Hog) Compete(tb testing.TB) (stop func()) {
	tb.Helper()
	stopping := make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		for {
			select {
			case <-stopping:
				return
			case <-time.After(time.Millisecond):
				_, _ = h.take() // it always ends in an error
			}
		}
	})
	stop = sync.OnceFunc(func() {
		close(stopping)
		running.Wait()
	})
	tb.Cleanup(stop)
	return stop
}

// Free gives back all the blocks that the hog has taken, and thousands of inodes.
func (h *Hog) Free(tb testing.TB) {
	tb.Helper()
	h.mu.Lock()
	defer h.mu.Unlock()
	keep := max(h.files-8000, 0)
	if h.btrfs {
		keep = 0 // each of its writes needs far more to be free than it takes
	}
	for ; h.files > keep; h.files-- {
		Must(tb, unix.Unlink(filepath.Join(h.dir, h.name(h.files-1))))
	}
	Shell(tb, h.dir, "rm -f bulk*; : >log; sync -f .")
	if h.btrfs && h.shortage == Inodes {
		// The hog may have had no metadata to give back. Its emptied chunks can be had
		// for that only after btrfs's cleaner has run, which btrfs's own sync wakes.
		Eventually(tb, "btrfs has given up a chunk", func() bool {
			const spare = `btrfs filesystem sync .; btrfs filesystem usage -b . | awk '/unallocated:/ && $3 > 2^25'`
			return Shell(tb, h.dir, spare) != ""
		})
	}
}
