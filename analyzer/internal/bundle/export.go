package bundle

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/zstd"

	"smartconfig/analyzer/internal/scratch"
	"smartconfig/shared/durable"
	"smartconfig/shared/entry"
)

// Written describes an export file.
type Written struct {
	Hash             entry.Hash
	Length, Unpacked int64
}

// Export writes the bundle to a host path, whole or not at all, and readable
// only by its owner. It replaces nothing but an earlier export. Confidential
// paths are left out unless within included, and are marked Secret in b.
func (b *Bundle) Export(ctx context.Context, path string, included []string) (Written, error) {
	if err := checkReplaceable(path); err != nil {
		return Written{}, err
	}
	file, err := scratch.Draft(filepath.Dir(path), ".export.sc-tmp-")
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		return Written{}, &fs.PathError{Op: "create", Path: path, Err: cause.Err}
	}
	if err != nil {
		return Written{}, err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	written, err := b.writeFile(ctx, file, included)
	if err != nil {
		return Written{}, err
	}
	if err := durable.Install(ctx, file, path); err != nil {
		return Written{}, err
	}
	return written, nil
}

func checkReplaceable(path string) error {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not a regular file", path)
	case info.Size() == 0: // as mktemp leaves it
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := readHeader(file); errors.Is(err, errNotExport) {
		return fmt.Errorf("%s exists and is not an export, so it is not replaced", path)
	}
	return nil
}

func (b *Bundle) writeFile(ctx context.Context, file *os.File, included []string) (Written, error) {
	body := io.NewOffsetWriter(file, headerSize)
	// With every option fixed, one bundle always gives the same bytes.
	packer, err := zstd.NewWriter(body, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<20),
		zstd.WithEncoderConcurrency(2), zstd.WithEncoderCRC(false))
	if err != nil {
		return Written{}, fmt.Errorf("start compressing: %w", err)
	}
	var w Written
	w.Unpacked, err = b.encode(ctx, packer, included)
	closeErr := packer.Close()
	if err := cmp.Or(err, closeErr); err != nil {
		return Written{}, err
	}
	packed, _ := body.Seek(0, io.SeekCurrent) // that only reads a field
	w.Length = headerSize + packed
	if _, err := file.WriteAt(header{w.Unpacked, w.Length}.bytes(), 0); err != nil {
		return Written{}, err
	}
	w.Hash, err = hashOf(file, w.Length)
	return w, err
}

func hashOf(file io.ReaderAt, length int64) (entry.Hash, error) {
	hash := sha256.New()
	_, err := io.Copy(hash, io.NewSectionReader(file, 0, length))
	return entry.Hash(hash.Sum(nil)), err
}
