package store

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"golang.org/x/sys/unix"

	"smartconfig/shared/durable"
	"smartconfig/shared/objects"
)

// Prune, purge and repair change nothing in place. They build the directories of
// the next generation beside the present ones, as "index.sc-generation-8" and
// "objects.sc-generation-8", and then create the empty file "generation.8". From
// that moment each of those stands in for its namesake, until a writer has moved
// it there.

// parts are the directories that a generation can replace.
var parts = []string{indexDir, objectsDir, damagedDir}

type generation uint64

// of returns the generation's own name for something.
func (g generation) of(name string) string {
	return name + separator(name) + strconv.FormatUint(uint64(g), 10)
}

// separator returns what comes between a name and its generation's number. Old generations'
// directories get deleted, so theirs is one that nobody would put in the name of a backup.
func separator(name string) string {
	if name == generationFile {
		return "."
	}
	return ".sc-generation-"
}

// layout says where a store's directories are.
type layout struct {
	generation generation
	numbered   []string // every name that belongs to some generation, sorted
}

func (h Home) layout() (layout, error) {
	names, err := h.fs().List(h.Dir)
	var l layout
	for _, name := range names {
		stem, _, _ := strings.Cut(name, ".")
		number, err := strconv.ParseUint(strings.TrimPrefix(name, stem+separator(stem)), 10, 63)
		canBeNumbered := stem == generationFile || stem == salvageDir || slices.Contains(parts, stem)
		if err != nil || !canBeNumbered {
			continue
		}
		l.numbered = append(l.numbered, name)
		if stem == generationFile {
			l.generation = max(l.generation, generation(number))
		}
	}
	slices.Sort(l.numbered)
	return l, err
}

// pending reports whether a part has yet to be moved into place.
func (l layout) pending(part string) bool { return slices.Contains(l.numbered, l.generation.of(part)) }

// dir returns the name under which a part is to be read.
func (l layout) dir(part string) string {
	if l.pending(part) {
		return l.generation.of(part)
	}
	return part
}

// leftovers returns the names that are no part of the store: from an upkeep
// that is under way, or was interrupted.
func (l layout) leftovers() []string {
	return slices.DeleteFunc(slices.Clone(l.numbered), func(name string) bool {
		stem, _, _ := strings.Cut(name, ".")
		return stem != salvageDir && name == l.generation.of(stem)
	})
}

// switchTo makes a generation, whose directories are complete and synced, the
// present one. The caller holds the lease.
func (h Home) switchTo(next generation) error {
	if err := h.sync(); err != nil {
		return err
	}
	marker, err := h.fs().Create(h.path(next.of(generationFile)), vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	marker.Close()
	return h.finishSwitch()
}

// finishSwitch moves the present generation into place, and clears up after an upkeep
// that died. Each step can be repeated. The caller holds the lease.
func (h Home) finishSwitch() error {
	l, err := h.layout()
	if err != nil {
		return err
	}
	for _, part := range parts {
		if l.pending(part) {
			if err := h.moveIntoPlace(l.dir(part), part); err != nil {
				return err
			}
		}
	}
	if len(l.leftovers()) > 0 {
		// Taking the claim removes them. If it is held, they belong to an upkeep that is under way.
		if release, err := h.claimUpkeep(0); err == nil {
			release()
		}
	}
	return nil
}

func (h Home) moveIntoPlace(staged, part string) error {
	// Nothing old may go before the file that made it old is durable.
	if err := h.sync(); err != nil {
		return err
	}
	if err := h.fs().RemoveAll(h.path(part)); err != nil {
		return err
	}
	if err := h.fs().Rename(h.path(staged), h.path(part)); err != nil {
		return err
	}
	return h.sync()
}

func (h Home) sync() error { return objects.SyncDir(h.fs(), h.Dir) }

// claimUpkeep takes the right to build the next generation, which is a lock on
// the home itself. Leftovers are removed on taking it and on giving it up.
func (h Home) claimUpkeep(patience time.Duration) (release func(), err error) {
	if err := h.checkReplaceable(); err != nil {
		return nil, err
	}
	unlock, err := durable.LockDir(h.Dir, patience)
	if errors.Is(err, unix.EWOULDBLOCK) {
		return nil, fmt.Errorf("%w: another prune, purge or repair is running on %s", ErrBusy, h.Dir)
	}
	if err != nil {
		return nil, fmt.Errorf("lock store %s: %w", h.Dir, err)
	}
	if err := h.removeLeftovers(); err != nil {
		unlock()
		return nil, fmt.Errorf("clear away an interrupted prune, purge or repair: %w", err)
	}
	return func() {
		_ = h.removeLeftovers() // the next writer tries again
		unlock()
	}, nil
}

func (h Home) removeLeftovers() error {
	l, err := h.layout()
	if err != nil || len(l.leftovers()) == 0 {
		return err
	}
	if err := h.sync(); err != nil {
		return err
	}
	for _, name := range l.leftovers() {
		if err := h.fs().RemoveAll(h.path(name)); err != nil {
			return err
		}
	}
	return h.sync()
}
