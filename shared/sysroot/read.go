package sysroot

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sys/unix"

	"smartconfig/shared/entry"
)

const (
	// readAttempts is how often Read tries for a file that holds still.
	readAttempts = 3
	// hashedMultiple bounds the work for an oversized file, which may be a
	// user's sparse terabyte. Up to this many times the content limit it is
	// hashed; past that it is known only by its size and modification time.
	hashedMultiple = 8
)

// Read looks at path, keeping a file's content if it has at most limit bytes.
// A missing path, a FIFO, a socket and a device all read as absent.
func (c *Cursor) Read(path string, limit int64) (entry.Reading, Info, error) {
	_, name := entry.Split(path)
	for attempt := 1; ; attempt++ {
		began := time.Now()
		dir, info, err := c.Stat(path)
		if err != nil || info.Kind == entry.Absent {
			return entry.Reading{Path: path}, info, err
		}
		reading := entry.Reading{Path: path}
		after, err := dir.read(name, info, limit, &reading)
		if err != nil {
			if wasReplaced(err) && attempt < readAttempts {
				continue
			}
			return entry.Reading{}, info, pathError("read", path, err)
		}
		steady := heldStill(info, after)
		if !steady && attempt < readAttempts {
			continue
		}
		if steady && StampReliable(info.Stamp, began) {
			reading.Stamp = info.Stamp
		}
		reading.Unsteady = !steady
		return reading, info, nil
	}
}

// wasReplaced reports whether a read failed because the name went, or passed to another kind of file, after its stat.
func wasReplaced(err error) bool {
	return Missing(err) || errors.Is(err, unix.ELOOP) || errors.Is(err, unix.EINVAL) || errors.Is(err, unix.ESPIPE)
}

// heldStill reports whether a path stayed as it was during a read.
func heldStill(before, after Info) bool {
	if before.Kind == entry.Dir {
		// A directory's stamp moves with its children, which are read separately.
		return after.Stamp.Inode == before.Stamp.Inode
	}
	return after.Stamp == before.Stamp
}

// StampReliable reports whether any write after began is sure to move the stamp.
// File times come from a clock that ticks every 10 ms at the slowest, and some
// filesystems keep only seconds or, like FAT, pairs of them.
func StampReliable(stamp entry.Stamp, began time.Time) bool {
	tick := 20 * time.Millisecond
	if stamp.Changed%int64(10*time.Millisecond) == 0 {
		tick += 2 * time.Second
	}
	return stamp.Changed < began.Add(-tick).UnixNano()
}

// read fills in reading, and describes what it read as it was afterwards.
func (d *Dir) read(name string, info Info, limit int64, reading *entry.Reading) (after Info, err error) {
	reading.Kind = info.Kind
	reading.Metadata = info.metadata()
	if distanceOf(info) > networked {
		return Info{}, ErrForeign
	}
	if info.Kind == entry.Link {
		reading.Target, err = d.readlink(name)
		if err != nil {
			return Info{}, err
		}
		return d.readUnopened(name, reading)
	}
	fd, err := d.openForReading(name)
	if err != nil {
		return d.readRefused(name, info, reading, err)
	}
	defer unix.Close(fd)
	if info.Kind == entry.File {
		if err := readContent(fd, info.Stamp, limit, reading); err != nil {
			return d.readRefused(name, info, reading, err)
		}
	}
	reading.Xattrs, err = readXattrs(openFile(fd))
	if err != nil {
		return Info{}, err
	}
	return statx(fd, "")
}

// readRefused ends a read whose open or content failed. Where permissions or a bad disk
// are the cause, the metadata is still read. Any other failure is returned.
func (d *Dir) readRefused(name string, info Info, reading *entry.Reading, failure error) (after Info, err error) {
	unreadable := errors.Is(failure, unix.EACCES) || errors.Is(failure, unix.EPERM) || errors.Is(failure, unix.EIO)
	if !unreadable {
		return Info{}, failure
	}
	if info.Kind == entry.File {
		withhold(reading, entry.Unreadable, info.Stamp.Size, StampHash(info.Stamp))
	}
	return d.readUnopened(name, reading)
}

func (d *Dir) readUnopened(name string, reading *entry.Reading) (after Info, err error) {
	reading.Xattrs, err = readXattrs(namedFile(d.handleOf(name)))
	if err != nil {
		return Info{}, err
	}
	return statx(d.fd, name)
}

func (i Info) metadata() entry.Metadata {
	return entry.Metadata{Mode: i.Mode, UID: i.UID, GID: i.GID, Flags: i.Flags}
}

func readContent(fd int, stamp entry.Stamp, limit int64, reading *entry.Reading) error {
	switch {
	case stamp.Size > hashedMultiple*limit:
		withhold(reading, entry.Oversized, stamp.Size, StampHash(stamp))
	case stamp.Size > limit:
		hash, err := hashStream(fd, stamp.Size)
		if err != nil {
			return err
		}
		withhold(reading, entry.Oversized, stamp.Size, hash)
	default:
		content, err := readAll(fd, stamp.Size)
		if err != nil {
			return err
		}
		reading.Content = content
		reading.Size = int64(len(content))
		reading.Hash = entry.Sum(content)
	}
	return nil
}

func withhold(reading *entry.Reading, reason entry.Reason, size int64, hash entry.Hash) {
	reading.Kind = entry.Fingerprint
	reading.Withheld = reason
	reading.Size = size
	reading.Hash = hash
}

// StampHash stands in for the hash of content that was not read.
func StampHash(stamp entry.Stamp) entry.Hash {
	return entry.Sum(fmt.Appendf(nil, "unread: size %d, modified %d", stamp.Size, stamp.Modified))
}

func readAll(fd int, size int64) ([]byte, error) {
	content := make([]byte, size)
	n, err := readAt(fd, content, 0)
	return content[:n], err
}

// readAt fills buffer unless the file ends first. It uses pread, which fails on
// a FIFO that took the file's place rather than consuming its data.
func readAt(fd int, buffer []byte, offset int64) (int, error) {
	done := 0
	for done < len(buffer) {
		n, err := uninterrupted(func() (int, error) { return unix.Pread(fd, buffer[done:], offset+int64(done)) })
		if err != nil || n == 0 {
			return done, err
		}
		done += n
	}
	return done, nil
}

func hashStream(fd int, size int64) (entry.Hash, error) {
	digest := sha256.New()
	buffer := make([]byte, 256<<10)
	for offset := int64(0); offset < size; offset += int64(len(buffer)) {
		n, err := readAt(fd, buffer, offset)
		if err != nil {
			return entry.Hash{}, err
		}
		digest.Write(buffer[:n])
	}
	return entry.Hash(digest.Sum(nil)), nil
}
