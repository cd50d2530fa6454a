package depot

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

type directory string

func (d directory) String() string { return string(d) }

func (d directory) path(name string) string { return filepath.Join(string(d), name) }

func (d directory) Put(name string, data []byte) error {
	if err := d.mkdir(filepath.Dir(name)); err != nil {
		return err
	}
	return WriteFile(d.path(name), d.path(name)+".part", data)
}

// mkdir makes nothing above the depot itself: that would hide a disk that is not mounted.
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
	return syncDir(filepath.Dir(d.path(name)))
}

// WriteFile durably gives a host path its content, all or nothing, by way of
// another in the same directory that nobody else is using.
func WriteFile(path, staged string, data []byte) error {
	file, err := os.OpenFile(staged, os.O_WRONLY|os.O_CREATE|os.O_TRUNC|unix.O_NOFOLLOW, 0o600)
	if err != nil {
		return err
	}
	if _, err = file.Write(data); err == nil {
		err = file.Sync()
	}
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	if err == nil {
		err = os.Rename(staged, path)
	}
	if err != nil {
		os.Remove(staged)
		return err
	}
	return syncDir(filepath.Dir(path))
}

func syncDir(path string) error {
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	defer dir.Close()
	// Some network filesystems have nothing of a directory to sync.
	if err := dir.Sync(); !errors.Is(err, unix.EINVAL) {
		return err
	}
	return nil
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
