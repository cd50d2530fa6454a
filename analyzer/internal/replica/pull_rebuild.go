package replica

import (
	"errors"
	"strings"

	"smartconfig/analyzer/internal/replica/piece"
	"smartconfig/shared/entry"
	"smartconfig/shared/store"
)

// rebuild turns pieces into a store. It reads them twice, since what a fingerprint
// is given for a hash depends on whether a later entry changes its content.
type rebuild struct {
	Pulled
	source  Source
	facts   factSet
	reached entry.ID // the Last of the piece before
	total   int64
	// newest is as at Last, after the first reading. current follows the second.
	newest, current standIns
}

// survey is a piece's first reading. All of them together must unpack to no more than they said.
func (r *rebuild) survey(p *piece.Piece, promised int64) (piece.Body, error) {
	r.total += p.Size
	if r.total != p.Total || r.total > promised || p.Last < r.reached {
		return nil, errors.New("it does not follow from the piece before")
	}
	body, err := p.Open(r.source.Identities)
	if err != nil {
		return nil, err
	}
	for record, err := range body.Records() {
		if err != nil {
			return nil, err
		}
		e := record.Entry
		switch {
		case record.Fact != "":
			err = r.facts.set(record.Fact, record.Value, r.Last)
		case e.ID <= r.reached || e.ID > p.Last:
			err = errors.New("entry " + e.ID.String() + " does not belong in it")
		case e.ID <= r.Last:
			r.newest.follow(e)
		}
		if err != nil {
			return nil, err
		}
	}
	r.reached = p.Last
	return body, nil
}

// add is a body's second reading.
func (r *rebuild) add(builder *store.Builder, body piece.Body) error {
	for record, err := range body.Records() {
		e := record.Entry
		if err != nil {
			return err
		}
		if record.Fact != "" || e.ID > r.Last {
			continue
		}
		r.current.follow(e)
		if e.Kind == entry.Fingerprint {
			// An unknown hash matches any file of its size, which is a fair guess only for a path's newest content.
			e.Hash = r.current[e.Path]
			if e.Hash != r.newest[e.Path] {
				e.Hash = entry.Sum(e.Hash[:])
			}
		}
		if e.Gap == "" {
			r.Entries++
		}
		if err := builder.Add(e, record.Content); err != nil {
			return err
		}
	}
	return nil
}

// standIns has, for each path that is a fingerprint, a hash that changes where its entries say that its content did.
type standIns map[string]entry.Hash

func (s standIns) follow(e entry.Entry) {
	if _, had := s[e.Path]; e.Kind != entry.Fingerprint {
		delete(s, e.Path)
	} else if !had || e.What == entry.Changed || e.What == entry.Created {
		s[strings.Clone(e.Path)] = entry.UnknownHash(e.ID)
	}
}
