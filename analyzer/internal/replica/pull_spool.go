package replica

import (
	"errors"
	"io"
	"os"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/sys/unix"

	"smartconfig/analyzer/internal/replica/piece"
)

// spool keeps bodies for a second reading, packed, in a file that has no name.
type spool struct {
	file   *os.File
	packer *zstd.Encoder
	sizes  []int
}

func newSpool(dir string) (*spool, error) {
	file, err := os.CreateTemp(dir, "spool")
	if err != nil {
		return nil, err
	}
	packer, err := zstd.NewWriter(file, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20), zstd.WithEncoderLevel(zstd.SpeedFastest))
	err = errors.Join(err, os.Remove(file.Name()))
	if err != nil {
		file.Close()
		return nil, err
	}
	return &spool{file: file, packer: packer}, nil
}

func (s *spool) add(body piece.Body) error {
	s.sizes = append(s.sizes, len(body))
	_, err := s.packer.Write(body)
	return err
}

// replay ends the adding, and goes through the bodies in order.
func (s *spool) replay(each func(index int, body piece.Body) error) error {
	if err := s.packer.Close(); err != nil {
		return err
	}
	if _, err := s.file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	unpacker, err := zstd.NewReader(s.file, zstd.WithDecoderConcurrency(1))
	if err != nil {
		return err
	}
	defer unpacker.Close()
	for i, size := range s.sizes {
		body := make(piece.Body, size)
		if _, err := io.ReadFull(unpacker, body); err != nil {
			return err
		}
		// Where the filesystem can, what was read makes room for the store.
		if read, err := s.file.Seek(0, io.SeekCurrent); err == nil {
			_ = unix.Fallocate(int(s.file.Fd()), unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, 0, read)
		}
		if err := each(i, body); err != nil {
			return err
		}
	}
	return nil
}

func (s *spool) close() { s.file.Close() }
