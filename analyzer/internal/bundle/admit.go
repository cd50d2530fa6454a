package bundle

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/sys/unix"

	"smartconfig/analyzer/internal/scratch"
	"smartconfig/shared/entry"
)

// ErrWrongHash refuses a file that is not the one that was pinned. The hash that
// it does have is not told, so that nobody pastes that in.
var ErrWrongHash = errors.New("its SHA-256 is not the one given")

// Admit reads an export file that is to be placed below the host path target.
// It checks the format version, the unpacked size against the limit and the free
// space, the length, the hash and the structure, in that order, and decompresses
// nothing before the hash has held. Content goes to a scratch file without a name.
func Admit(path string, pinned entry.Hash, target string) (*Bundle, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|unix.O_NONBLOCK, 0) // a FIFO must not hold it up
	if err != nil {
		return nil, err
	}
	defer file.Close()
	b, err := admit(file, pinned, target)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return b, nil
}

func admit(file *os.File, pinned entry.Hash, target string) (*Bundle, error) {
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	h, err := readHeader(file)
	if err != nil {
		return nil, err
	}
	for _, dir := range []string{target, os.TempDir()} {
		if err := CheckSize(h.unpacked, dir); err != nil {
			return nil, err
		}
	}
	if err := h.checkLength(info.Size()); err != nil {
		return nil, err
	}
	hash, err := hashOf(file, h.length)
	if err != nil {
		return nil, err
	}
	if hash != pinned {
		return nil, ErrWrongHash
	}
	var spool *os.File
	err = scratch.With(func(dir string) (err error) {
		spool, err = os.OpenFile(filepath.Join(dir, "content"), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
		return err
	})
	if err != nil {
		return nil, err
	}
	b, err := unpack(file, h, pinned, spool)
	if err != nil {
		spool.Close()
		return nil, err
	}
	b.spool = spool
	return b, nil
}

func (h header) checkLength(size int64) error {
	switch {
	case size < h.length:
		return fmt.Errorf("it is cut short, after %d of %d bytes", size, h.length)
	case size > h.length:
		return fmt.Errorf("it has %d bytes, and should end after %d", size, h.length)
	case size > headerSize+h.unpacked+h.unpacked/64+1024: // zstd adds far less, even to noise
		return fmt.Errorf("%w: it is longer than what it unpacks to", ErrMalformed)
	}
	return nil
}

// unpack hashes again the very bytes that it decodes, since the file may have
// been written to after it was first hashed.
func unpack(file io.ReaderAt, h header, pinned entry.Hash, spool spool) (*Bundle, error) {
	const maxWindow = 8 << 20 // as much as the format asks every decoder to allow
	hash := sha256.New()
	hash.Write(h.bytes())
	body := io.TeeReader(io.NewSectionReader(file, headerSize, h.length-headerSize), hash)
	unpacker, err := zstd.NewReader(body, zstd.WithDecoderMaxWindow(maxWindow), zstd.WithDecoderConcurrency(1))
	if err != nil {
		return nil, fmt.Errorf("start decompressing: %w", err)
	}
	defer unpacker.Close()
	b, decodeErr := decode(unpacker, h.unpacked, spool)
	// The rest is hashed even if decoding failed, since a change to the file would explain that.
	if _, err := io.Copy(io.Discard, body); err != nil {
		return nil, err
	}
	if entry.Hash(hash.Sum(nil)) != pinned {
		return nil, errors.New("it changed while it was being read")
	}
	return b, decodeErr
}
