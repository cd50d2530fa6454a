package replica

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"smartconfig/analyzer/internal/keys"
	"smartconfig/analyzer/internal/replica/piece"
	"smartconfig/shared/durable"
	"smartconfig/shared/entry"
	"smartconfig/shared/store"
)

// Cursor says how far a store has been pushed to one destination. It is a file
// in the home rather than a fact, so that writing it takes no lease and wakes no unit.
type Cursor struct {
	Destination store.Text `json:"destination"`
	// Head is the newest piece that is known to have arrived. Before the first, it has only its Chain.
	Head     piece.Name  `json:"head"`
	HeadSize int64       `json:"head_size"`
	Total    int64       `json:"total"`
	Signer   keys.Signer `json:"signer"`
	Audience string      `json:"audience,omitempty"`
	// Pushed is when the head arrived. Checked is when all the pieces were last seen, or asked for.
	Pushed  time.Time `json:"pushed,omitzero"`
	Checked time.Time `json:"checked,omitzero"`
	// Unchecked says that the credentials could not see whether earlier pieces are still there.
	Unchecked bool `json:"blind,omitempty"`
	// Failure is why the last push failed.
	Failure string `json:"failure,omitempty"`

	// Unconfirmed are the pieces that the next one replaces.
	Unconfirmed []piece.ID `json:"unsure,omitempty"`
	// Sent is by the chain's directory. It has the chains that were left, too.
	Sent map[string]Extent `json:"sent,omitempty"`

	// Facts has a digest of each fact as the chain has it.
	Facts map[string]uint64 `json:"facts,omitempty"`
	// Cuts and Stamp recognise the history that was pushed: the number of its
	// cuts, and the time of the head's last entry.
	Cuts  int       `json:"cuts,omitempty"`
	Stamp time.Time `json:"stamp,omitzero"`
}

// ErrCursor says that a cursor cannot be read.
var ErrCursor = errors.New("the note of what was pushed is damaged")

const (
	cursorSuffix = ".json"
	// maxUnconfirmed bounds a header during a long outage. A piece that arrived and is
	// not listed only shows as a fork.
	maxUnconfirmed = 64
)

func cursorDir(home store.Home) string { return filepath.Join(home.Dir, store.ReplicasDir) }

func cursorPath(home store.Home, destination store.Text) string {
	sum := sha256.Sum256([]byte(destination))
	return fmt.Sprintf("%s/%x%s", cursorDir(home), sum[:8], cursorSuffix)
}

// Cursors returns the cursor of each destination that a store was pushed to or
// pulled from. With an error it still returns those that it could read.
func Cursors(home store.Home) (cursors []Cursor, err error) {
	files, err := os.ReadDir(cursorDir(home))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, file := range files {
		var c Cursor
		if !strings.HasSuffix(file.Name(), cursorSuffix) {
			continue
		} else if failure := c.read(filepath.Join(cursorDir(home), file.Name())); failure != nil {
			err = failure
		} else {
			cursors = append(cursors, c)
		}
	}
	slices.SortFunc(cursors, func(a, b Cursor) int { return strings.Compare(string(a.Destination), string(b.Destination)) })
	return cursors, err
}

// read leaves the cursor as it is if there is no such file.
func (c *Cursor) read(path string) error {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err == nil && json.Unmarshal(text, c) != nil {
		return fmt.Errorf("%w: %s", ErrCursor, path)
	}
	return err
}

// save needs the lock on pushing.
func (c *Cursor) save(home store.Home) error {
	text, err := json.Marshal(c)
	if err != nil {
		return err
	}
	path := cursorPath(home, c.Destination)
	return durable.WriteFile(path, path+".new", append(text, '\n'))
}

// sending notes a piece that is about to leave. Were it to arrive without our
// hearing so, its successor would otherwise look like another machine's fork.
func (c *Cursor) sending(name piece.Name, now entry.ID) {
	if c.Unconfirmed = append(c.Unconfirmed, name.ID); len(c.Unconfirmed) > maxUnconfirmed {
		c.Unconfirmed = slices.Delete(c.Unconfirmed, maxUnconfirmed/2, maxUnconfirmed/2+1) // an outage's two ends are the doubtful ones
	}
	if c.Sent == nil {
		c.Sent = map[string]Extent{}
	}
	extent, begun := c.Sent[name.Dir()]
	if !begun {
		extent.Began = now
	}
	c.Sent[name.Dir()] = Extent{extent.Began, max(extent.Last, name.Last)}
}

// recognise notes what tells the history up to the head from any other.
func (c *Cursor) recognise(v *store.View) (err error) {
	if c.Stamp, err = stampOf(v, c.Head.Last); err == nil {
		c.Cuts, err = countCuts(v)
	}
	return err
}

// stampOf returns the time of an entry, or zero if nothing is left of it.
func stampOf(v *store.View, id entry.ID) (time.Time, error) {
	for e, err := range v.Timeline(store.Span{First: id, Last: id}, store.OldestFirst) {
		return e.Time, err
	}
	return time.Time{}, nil
}

func countCuts(v *store.View) (n int, err error) {
	for _, err := range store.Cuts.All(v, store.OldestFirst) {
		if n++; err != nil {
			return 0, err
		}
	}
	return n, nil
}

// Lag returns how many ids a store has beyond the cursor, and the time of the first.
func (c *Cursor) Lag(v *store.View) (entries int, since time.Time, err error) {
	for e, err := range v.Timeline(store.Span{First: c.Head.Last + 1, Last: v.Last()}, store.OldestFirst) {
		return int(v.Last() - c.Head.Last), e.Time, err
	}
	return 0, time.Time{}, nil
}
