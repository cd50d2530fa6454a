// Package scratch runs the real binaries on a throwaway root, for the demo and the benchmark.
// It only ever reads the machine's own files, and knows the product only by its command line.
package scratch

import (
	"io/fs"
	"os"
	"path/filepath"
)

// A File is a regular file or a symbolic link.
type File struct {
	Path    string // absolute, as on the recorded machine
	Mode    fs.FileMode
	Content []byte // for a link, its target
}

// IsLink reports whether f is a symbolic link.
func (f File) IsLink() bool { return f.Mode&fs.ModeSymlink != 0 }

// A Tree is a set of files. Directories are implied by the paths in them.
type Tree []File

// ReadTree returns what this user can read of root's directory dir, in lexical order.
// It follows no link, and leaves out FIFOs, sockets and devices.
func ReadTree(root, dir string) (Tree, error) {
	var tree Tree
	top := filepath.Join(root, dir)
	err := filepath.WalkDir(top, func(name string, entry fs.DirEntry, err error) error {
		if name == top {
			return err
		}
		if file, ok := readFile(name, entry); ok {
			file.Path = dir + name[len(top):]
			tree = append(tree, file)
		}
		return nil
	})
	return tree, err
}

func readFile(name string, entry fs.DirEntry) (file File, ok bool) {
	if entry.Type() == fs.ModeSymlink {
		target, err := os.Readlink(name)
		return File{Mode: fs.ModeSymlink, Content: []byte(target)}, err == nil
	}
	info, err := entry.Info()
	if err != nil || !info.Mode().IsRegular() {
		return File{}, false
	}
	content, err := os.ReadFile(name)
	// The copy will belong to this user, who must be able to read and edit it.
	return File{Mode: info.Mode().Perm() | 0o600, Content: content}, err == nil
}

// Write creates the tree under root, where none of its files may exist yet.
func (t Tree) Write(root string) error {
	for _, file := range t {
		if err := file.create(filepath.Join(root, file.Path)); err != nil {
			return err
		}
	}
	return nil
}

func (f File) create(name string) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	if f.IsLink() {
		return os.Symlink(string(f.Content), name)
	}
	// O_EXCL never follows a link, and copied links may point at the machine's real files.
	out, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer out.Close()
	if _, err := out.Write(f.Content); err != nil {
		return err
	}
	if err := out.Chmod(f.Mode); err != nil {
		return err
	}
	return out.Close()
}

// Regular returns the tree without its links.
func (t Tree) Regular() Tree {
	return t.Filter(func(f File) bool { return !f.IsLink() })
}

// Filter returns the files for which keep is true.
func (t Tree) Filter(keep func(File) bool) Tree {
	var kept Tree
	for _, file := range t {
		if keep(file) {
			kept = append(kept, file)
		}
	}
	return kept
}

// Size returns the bytes in the tree's regular files.
func (t Tree) Size() int {
	size := 0
	for _, file := range t.Regular() {
		size += len(file.Content)
	}
	return size
}
