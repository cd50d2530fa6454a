package backend

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"smartconfig/shared/durable"
)

type directory string

func (d directory) String() string { return string(d) }

func (d directory) path(name string) string { return filepath.Join(string(d), name) }

func (d directory) Put(name string, data []byte) error {
	if err := d.mkdir(filepath.Dir(name)); err != nil {
		return err
	}
	return durable.WriteFile(d.path(name), d.path(name)+".part", data)
}

// mkdir makes nothing above the backend itself: that would hide a disk that is not mounted.
func (d directory) mkdir(name string) error {
	err := os.Mkdir(d.path(name), 0o700)
	if errors.Is(err, fs.ErrNotExist) && name != "." {
		if err = d.mkdir(filepath.Dir(name)); err == nil {
			err = os.Mkdir(d.path(name), 0o700)
		}
	}
	switch {
	case errors.Is(err, fs.ErrExist):
		return nil
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("directory %s %w", filepath.Dir(d.path(name)), ErrNoPlace)
	case err != nil:
		return err
	}
	return durable.SyncDir(filepath.Dir(d.path(name)))
}

func (d directory) Get(f File) ([]byte, error) {
	file, err := os.OpenFile(d.path(f.Name), os.O_RDONLY|unix.O_NONBLOCK|unix.O_NOFOLLOW, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return readUpTo(file, f.Size)
}

func (d directory) Size(name string) (int64, error) {
	info, err := os.Lstat(d.path(name))
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

func (d directory) Dirs() (names []string, err error) {
	children, err := os.ReadDir(string(d))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("directory %s %w", d, ErrNoPlace)
	}
	for _, child := range children {
		if child.IsDir() {
			names = append(names, child.Name())
		}
	}
	return names, err
}

func (d directory) Files(dir string) iter.Seq2[File, error] {
	return func(yield func(File, error) bool) {
		err := filepath.WalkDir(d.path(dir), func(path string, child fs.DirEntry, err error) error {
			var info fs.FileInfo
			if err == nil && child.Type().IsRegular() {
				info, err = child.Info()
			}
			switch {
			case errors.Is(err, fs.ErrNotExist): // a file that was being staged, or no such directory
				return nil
			case info != nil && !yield(File{dir + path[len(d.path(dir)):], info.Size()}, nil):
				return fs.SkipAll
			}
			return err
		})
		if err != nil {
			yield(File{}, err)
		}
	}
}
