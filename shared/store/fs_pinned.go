package store

import (
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// pinnedFS shows a reading Pebble its directory as it was at one moment. It
// holds each file open and remembers its size, so that a writer may append,
// compact and delete meanwhile.
type pinnedFS struct {
	vfs.FS
	dir   string
	names []string // sorted
	files map[string]pinnedFile
	// broken is why a file could not be held, if the fault is the disk's.
	broken error
}

type pinnedFile struct {
	file vfs.File
	info vfs.FileInfo
}

// pin opens the files of the index. What it returns is consistent only if
// unchanged says so afterwards.
func pin(filesystem vfs.FS, dir string) (*pinnedFS, error) {
	p := &pinnedFS{FS: filesystem, dir: dir, files: map[string]pinnedFile{}}
	var err error
	p.names, err = p.listNow()
	if err := p.survive(err); err != nil {
		return nil, err
	}
	// Tables come last: one that the manifest names is complete by then, and any other is never read.
	for _, tables := range []bool{false, true} {
		for _, name := range p.names {
			if isTable(name) != tables || strings.HasPrefix(name, "marker.") { // a marker says everything in its name
				continue
			}
			if err := p.survive(p.hold(name)); err != nil {
				p.close()
				return nil, err
			}
		}
	}
	return p, nil
}

func isTable(name string) bool { return strings.HasSuffix(name, ".sst") }

// survive lets a bad sector pass, since the packs can do without the index.
func (p *pinnedFS) survive(err error) error {
	if !unreadable(err) {
		return err
	}
	p.broken = err
	return nil
}

// open opens the index for reading. Unless it must be whole, files may be missing from it.
func (p *pinnedFS) open(whole bool) (*pebble.DB, error) {
	if whole && p.broken != nil {
		return nil, p.broken
	}
	if len(p.names) == 0 {
		return nil, pebble.ErrDBDoesNotExist
	}
	options := pebbleOptions(p, func(error) {}) // the read that met it fails
	options.ReadOnly = true
	options.DisableConsistencyCheck = !whole
	return openPebble(p.dir, options)
}

// withoutLogs returns the index as its tables alone have it.
func (p *pinnedFS) withoutLogs() *pinnedFS {
	tables := *p
	tables.names = slices.DeleteFunc(slices.Clone(p.names), func(name string) bool { return strings.HasSuffix(name, ".log") })
	return &tables
}

func (p *pinnedFS) listNow() ([]string, error) {
	names, err := p.FS.List(p.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	slices.Sort(names)
	return names, err
}

func (p *pinnedFS) hold(name string) error {
	file, err := p.FS.Open(p.PathJoin(p.dir, name))
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err != nil {
		file.Close()
		return err
	}
	p.files[name] = pinnedFile{file, info}
	return nil
}

// unchanged reports whether the index stood still since pin listed it. A table
// may grow meanwhile, so that a long compaction keeps no reader out.
func (p *pinnedFS) unchanged() bool {
	// The listing comes first: if the manifest is the same after it, it has every table that is named.
	names, err := p.listNow()
	if err != nil && p.broken == nil {
		return false
	}
	for name, held := range p.files {
		if isTable(name) {
			continue
		}
		now, err := held.file.Stat()
		if err != nil || now.Size() != held.info.Size() {
			return false
		}
	}
	return slices.Equal(names, p.names)
}

// size returns the bytes that the index takes.
func (p *pinnedFS) size() (total int64) {
	for _, held := range p.files {
		total += held.info.Size()
	}
	return total
}

func (p *pinnedFS) close() {
	for _, held := range p.files {
		held.file.Close()
	}
}

func (p *pinnedFS) List(string) ([]string, error)  { return slices.Clone(p.names), nil }
func (p *pinnedFS) Lock(string) (io.Closer, error) { return noLock{}, nil }

// OpenDir gives Pebble a handle that it never uses: the directory may be gone by now.
func (p *pinnedFS) OpenDir(string) (vfs.File, error) { return vfs.NewMemFile(nil), nil }

func (p *pinnedFS) Stat(path string) (vfs.FileInfo, error) {
	file, err := p.Open(path)
	if err != nil {
		return nil, err
	}
	return file.Stat()
}

func (p *pinnedFS) Open(path string, _ ...vfs.OpenOption) (vfs.File, error) {
	held, ok := p.files[p.PathBase(path)]
	if !ok {
		return nil, &fs.PathError{Op: "open", Path: path, Err: fs.ErrNotExist}
	}
	return &pinnedReader{File: held.file, info: held.info, section: io.NewSectionReader(held.file, 0, held.info.Size())}, nil
}

// pinnedReader is one opening of a pinned file, with an offset of its own.
type pinnedReader struct {
	vfs.File
	info    vfs.FileInfo
	section *io.SectionReader
}

func (r *pinnedReader) Read(data []byte) (int, error) { return r.section.Read(data) }
func (r *pinnedReader) Stat() (vfs.FileInfo, error)   { return r.info, nil }
func (r *pinnedReader) Close() error                  { return nil }
