package store

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"smartconfig/shared/objects"
	"smartconfig/shared/reserve"
)

// The errors that callers tell apart.
var (
	ErrNoStore = errors.New("no history")
	ErrDamaged = objects.ErrDamaged
	ErrNoEntry = errors.New("no such entry")
	ErrNoSpace = errors.New("not enough free space")
	ErrBusy    = errors.New("the store is busy")
	ErrNewer   = errors.New("newer than this program's format")
	// ErrNotKept is for an entry or content that history once had: it was pruned,
	// purged, or lost to damage that has since been repaired.
	ErrNotKept = errors.New("no longer kept")
)

func (h Home) damaged(cause error) error {
	if _, named := errors.AsType[*damageError](cause); named {
		return cause
	}
	return &damageError{h.Dir, cause}
}

type damageError struct {
	dir   string
	cause error
}

func (e *damageError) Error() string {
	return fmt.Sprintf("store %s is %v: %s", e.dir, ErrDamaged, reason(e.cause))
}

// reason says what is damaged in one line, where Pebble may give a whole list.
func reason(err error) string {
	if damage, ok := errors.AsType[*damageError](err); ok {
		err = damage.cause
	}
	line, _, _ := strings.Cut(err.Error(), "\n")
	return line
}

func (e *damageError) Unwrap() []error { return []error{ErrDamaged, e.cause} }

// failed words an error from the filesystem, which need not mean damage.
func (h Home) failed(verb string, err error) error {
	if _, named := errors.AsType[*damageError](err); named || err == nil {
		return err
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && !unreadable(err) {
		err = pathErr.Err
	}
	if reserve.Full(err) {
		err = fullError{reserve.Blame(h.Dir, err)}
	}
	return fmt.Errorf("%s store %s: %w", verb, h.Dir, err)
}

// fullError is the kernel's refusal of a write, which is an ErrNoSpace too.
type fullError struct{ error }

func (e fullError) Unwrap() []error { return []error{ErrNoSpace, e.error} }

func (h Home) missing() error { return fmt.Errorf("%w in %s", ErrNoStore, h.Dir) }
