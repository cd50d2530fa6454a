package store

import (
	"errors"
	"fmt"

	"smartconfig/shared/objects"
	"smartconfig/shared/parallel"
)

// readTail returns the commits that the packs hold beyond the index's tip.
// A writer may be just about to index them, or may have crashed first, or the
// end of Pebble's log may have been lost: the three look alike and are treated alike.
func readTail(packs *objects.Packs, indexed tip) ([]*commit, error) {
	var tail []*commit
	for record, err := range packs.Scan(indexed.end) {
		if err != nil {
			return nil, err
		}
		if record.Type != objects.Commit {
			continue
		}
		text, err := packs.Read(record.Location, record.Hash)
		if errors.Is(err, ErrDamaged) {
			continue // torn; if it was not, the next commit's number shows the gap
		} else if err != nil {
			return nil, err
		}
		c, err := parseCommit(text, record.Location)
		if err != nil {
			return nil, err
		}
		switch next := indexed.sequence + uint64(len(tail)) + 1; {
		case c.sequence == next:
			tail = append(tail, c)
		case c.sequence == next-1 && len(tail) > 0:
			tail[len(tail)-1] = c // a writer found the first one torn
		default:
			return nil, fmt.Errorf("commit %d follows commit %d in the packs", c.sequence, next-1)
		}
	}
	if len(tail) == 0 {
		return nil, nil
	}
	// One sync covers a commit and its objects, so a power cut can keep the
	// record and lose what lay before it. Only the last can have met that.
	err := parallel.Each(tail[len(tail)-1].objects, func(object *objects.Record) error {
		_, err := packs.Read(object.Location, object.Hash)
		return err
	})
	if errors.Is(err, ErrDamaged) {
		return tail[:len(tail)-1], nil
	}
	return tail, err
}
