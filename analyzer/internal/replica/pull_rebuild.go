package replica

import (
	"errors"
	"strings"

	"smartconfig/analyzer/internal/replica/piece"
	"smartconfig/shared/entry"
	"smartconfig/shared/store"
)

// rebuild turns pieces, in order, into a store.
type rebuild struct {
	Pulled
	source  Source
	builder *store.Builder
	facts   factSet
	reached entry.ID // the Last of the piece before
	total   int64
	// prints has the stand-in for the hash of each path that is a fingerprint so far.
	prints map[string]entry.Hash
	// outdated says that some stand-in is no longer its path's newest.
	outdated bool
}

// add takes a piece, as long as all of them together unpack to no more than they said.
func (r *rebuild) add(p *piece.Piece, promised int64) error {
	if r.total += p.Size; r.total != p.Total || r.total > promised || p.Last < r.reached {
		return errors.New("it does not follow from the piece before")
	}
	body, err := p.Open(r.source.Identities)
	if err != nil {
		return err
	}
	for record, err := range body.Records() {
		switch e := record.Entry; {
		case err != nil:
		case record.Fact != "":
			err = r.facts.set(record.Fact, record.Value, r.Last)
		case e.ID <= r.reached || e.ID > p.Last:
			err = errors.New("entry " + e.ID.String() + " does not belong in it")
		case e.ID <= r.Last:
			if r.standIn(&e); e.Gap == "" {
				r.Entries++
			}
			err = r.builder.Add(e, record.Content)
		}
		if err != nil {
			return err
		}
	}
	r.reached = p.Last
	return nil
}

// standIn gives a fingerprint a hash that changes where its entries say that its content did.
func (r *rebuild) standIn(e *entry.Entry) {
	hash, had := r.prints[e.Path]
	if e.Kind != entry.Fingerprint || !had || e.What == entry.Changed || e.What == entry.Created {
		hash, r.outdated = entry.UnknownHash(e.ID), r.outdated || had
	}
	if e.Kind == entry.Fingerprint {
		e.Hash, r.prints[strings.Clone(e.Path)] = hash, hash
	} else {
		delete(r.prints, e.Path)
	}
}

func (r *rebuild) finish(home store.Home, options PullOptions) error {
	r.Unhashed = len(r.prints)
	facts, err := r.facts.updates()
	if err == nil {
		err = r.builder.Finish(r.Last, facts)
	}
	if r.builder.Close(); err != nil || !r.outdated {
		return err
	}
	// An unknown hash matches any file of its size, which is a fair guess only for
	// a path's newest content. Which that is could not be known until now.
	view, err := home.Read()
	if err != nil {
		return err
	}
	return store.Rewrite(view, store.Revision{
		ContentBytes: view.Size(), Patience: options.Patience, Progress: options.Progress,
		Edit: func(e *entry.Entry) bool {
			if e.Hash.Unknown() && e.Hash != r.prints[e.Path] {
				e.Hash = entry.Sum(e.Hash[:])
			}
			return true
		},
	})
}
