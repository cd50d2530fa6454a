package store

import (
	"errors"
	"fmt"
	"iter"

	"golang.org/x/sys/unix"

	"smartconfig/shared/objects"
	"smartconfig/shared/parallel"
)

// unreadable reports whether an error means that stored bytes are gone for good,
// by corruption or a bad sector. ext4 and xfs have two more names for the former.
func unreadable(err error) bool {
	return errors.Is(err, ErrDamaged) || errors.Is(err, unix.EIO) || errors.Is(err, unix.EUCLEAN) || errors.Is(err, unix.EBADMSG)
}

// readCommits yields, in order, the commits that the packs hold from a position
// on. It passes over damaged records, which shows in the sequence numbers unless
// they were torn by a crash, and over commits that a crash left incomplete.
// What is known of the newest commit is in sure. The caller may go on after an error.
func readCommits(packs *objects.Packs, from objects.Position, sure tip) iter.Seq2[*commit, error] {
	return func(yield func(*commit, error) bool) {
		var held *commit // until the next one shows whether it counted
		release := func(next *commit) bool {
			if held == nil {
				return true
			}
			counts, err := held.counts(packs, next, sure)
			if err != nil {
				return yield(nil, err)
			}
			return !counts || yield(held, nil)
		}
		for record, err := range packs.Scan(from) {
			var c *commit
			if err == nil && record.Type == objects.Commit {
				c, err = readCommit(packs, record)
			}
			if err != nil && !yield(nil, err) {
				return
			}
			if c == nil {
				continue
			}
			if !release(c) {
				return
			}
			held = c
		}
		release(nil)
	}
}

// readCommit returns nil for a damaged record.
func readCommit(packs *objects.Packs, record objects.Record) (*commit, error) {
	text, err := packs.Read(record.Location, record.Hash)
	if errors.Is(err, ErrDamaged) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return parseCommit(text, record.Location)
}

// counts reports whether a commit was completed. One sync covers a commit and its
// objects, so a power cut can keep the record and lose what lay before it. The
// next writer then uses its number again, always in a new pack.
func (c *commit) counts(packs *objects.Packs, next *commit, sure tip) (bool, error) {
	switch {
	case next != nil && next.sequence == c.sequence:
		return false, nil
	case next != nil && next.sequence == c.sequence+1:
		return next.follows == c.extent.Pack, nil
	case c.sequence == sure.sequence:
		return c.extent.Pack == sure.end.Pack, nil
	case c.after < c.last && c.last == sure.last:
		return true, nil
	}
	err := parallel.Each(c.objects, func(object *objects.Record) error {
		_, err := packs.Read(object.Location, object.Hash)
		return err
	})
	if errors.Is(err, ErrDamaged) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return true, nil
}

// readTail returns the commits that the packs hold beyond the index's tip.
// A writer may be just about to index them, or may have crashed first, or the
// end of Pebble's log may have been lost: the three look alike and are treated alike.
func (v *View) readTail() ([]*commit, error) {
	var tail []*commit
	reached := v.tip
	for c, err := range readCommits(v.packs, v.tip.end, tip{last: v.announced}) {
		if err != nil {
			return nil, err
		}
		if c.sequence != reached.sequence+1 {
			return nil, fmt.Errorf("commit %d follows commit %d in the packs", c.sequence, reached.sequence)
		}
		tail = append(tail, c)
		reached = c.tip()
		// A crash leaves one commit. Many mean a lost index, which a repair rebuilds in bounded memory.
		if reached.last-tail[0].last > maxTail {
			return nil, fmt.Errorf("its index lacks everything after entry %v", v.tip.last)
		}
	}
	if reached.last < v.announced {
		return nil, fmt.Errorf("%v missing from its end", Span{reached.last + 1, v.announced}.subject())
	}
	return tail, nil
}

// maxTail is far more entries than Pebble's log ever holds.
const maxTail = 100_000
