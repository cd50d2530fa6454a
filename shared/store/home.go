// Package store keeps a machine's history: entries in Pebble, content in packs.
//
// Every change to the store is a commit. It is appended to a pack, as new
// objects and then a text copy of its entries and facts, and synced. Then one
// synced Pebble batch indexes it, and only then is it reported as done. So
// everything in the index, apart from cached stamps, can be rebuilt from the
// packs, and a commit that the index lacks is found at their end.
//
// Writers take turns through a lease. A reader takes nothing and writes
// nothing: it sees the store as it was when opened, for as long as it likes.
package store

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/cockroachdb/pebble/v2/vfs"

	"smartconfig/shared/durable"
	"smartconfig/shared/reserve"
)

// The names in a home.
const (
	formatFile     = "format"
	indexDir       = "index"
	objectsDir     = "objects"
	leaseFile      = "lease"
	queueFile      = "queue"
	announcedFile  = "announced"
	damagedDir     = "damaged" // the originals that a repair replaced
	salvageDir     = "salvage" // a repair's scratch index
	generationFile = "generation"
)

// Home is the directory of a store.
type Home struct {
	// Dir is a host path.
	Dir string
	// Annex, if set, is a host directory at the top of the recorded files. If that
	// is on another filesystem than Dir, writers keep a reserve there too. They keep
	// a small one on each filesystem that is mounted below that top and has recorded paths.
	Annex string
	// FS, if set, carries the format file, the packs and the index in place of
	// the real filesystem, so that tests can fail and crash them.
	FS vfs.FS
	// Warn, if set, lets a reader go on when the index is damaged, from a replay
	// of the packs in memory. It is told of the damage once for each view.
	Warn func(damage error)

	spent *reserve.Pool // see spending
}

func (h Home) fs() vfs.FS {
	filesystem := h.FS
	if filesystem == nil {
		filesystem = privateFS{vfs.Default}
	}
	if h.spent != nil {
		return spendingFS{filesystem, h.spent, h.Dir}
	}
	return filesystem
}

func (h Home) path(name string) string { return filepath.Join(h.Dir, name) }

func (h Home) readSmallFile(name string) (string, error) {
	file, err := h.fs().Open(h.path(name))
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, 64))
	return string(text), err
}

func (h Home) hasPacks() bool {
	names, _ := h.fs().List(h.path(objectsDir))
	return len(names) > 0
}

// Prepare makes the home's directory, unless it holds a store already. It
// refuses a directory that has other files in it, or a store it cannot read.
func (h Home) Prepare() error {
	if err := h.Check(); !errors.Is(err, ErrNoStore) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(h.Dir), 0o755); err != nil {
		return fmt.Errorf("create store: %w", err)
	}
	if err := os.Mkdir(h.Dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("create store: %w", err)
	}
	present, err := os.ReadDir(h.Dir)
	if err != nil {
		return fmt.Errorf("create store: %w", err)
	}
	for _, file := range present {
		if !ours(file.Name()) {
			return fmt.Errorf("create store: %s holds other files, such as %q", h.Dir, file.Name())
		}
	}
	if err := os.Chmod(h.Dir, 0o700); err != nil {
		return fmt.Errorf("create store: %w", err)
	}
	return nil
}

// ours reports whether a name can be in a home whose store is still being made.
func ours(name string) bool {
	switch strings.TrimSuffix(name, ".new") {
	case formatFile, indexDir, objectsDir, leaseFile, queueFile, reserve.Ballast, reserve.Spares, recorderFile, announcedFile, "lost+found":
		return true
	}
	return false
}

// create writes the format file, which makes the home a store. The caller holds the lease.
func (h Home) create() error {
	filesystem := h.fs()
	if err := filesystem.MkdirAll(h.path(objectsDir), 0o700); err != nil {
		return err
	}
	// Any of the directories above may be new as well.
	for dir := h.path(objectsDir); dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		err := durable.SyncDirOn(durableDisk{filesystem}, dir)
		if err != nil && !errors.Is(err, fs.ErrPermission) {
			return err
		}
	}
	return h.writeFormat(firstFormat)
}

// durableDisk presents a home's filesystem as a durable.Disk.
type durableDisk struct{ vfs.FS }

func (d durableDisk) Create(path string) (durable.File, error) {
	return d.FS.Create(path, vfs.WriteCategoryUnspecified)
}

func (d durableDisk) OpenDir(path string) (durable.File, error) { return d.FS.OpenDir(path) }
