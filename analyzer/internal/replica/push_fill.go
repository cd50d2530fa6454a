package replica

import (
	"errors"
	"maps"
	"slices"

	"smartconfig/analyzer/internal/replica/piece"
	"smartconfig/shared/entry"
	"smartconfig/shared/store"
)

// payload is what goes into one piece.
type payload struct {
	body    piece.Body
	facts   factValues
	last    entry.ID
	entries int
}

// fill takes facts first, so that a chain that is read only in part has those of its entries.
func (p *pusher) fill(due factValues) (payload, error) {
	l := payload{facts: factValues{}, last: p.Head.Last}
	for _, name := range slices.Sorted(maps.Keys(due)) {
		if l.body.Full() {
			return l, nil
		}
		l.body.AddFact(name, due[name])
		l.facts[name] = due[name]
		delete(due, name)
	}
	for e, err := range p.view.Timeline(store.Span{First: l.last + 1, Last: p.view.Last()}, store.OldestFirst) {
		if err != nil || l.body.Full() {
			return l, err
		}
		content, err := p.contentToSend(&e)
		if err != nil {
			return l, err
		}
		l.body.AddEntry(e, content)
		l.last = e.ID
		if e.Gap == "" {
			l.entries++
		}
		p.Progress.Report("pushing", int64(e.ID), int64(p.view.Last()))
	}
	l.last = p.view.Last()
	return l, nil
}

// contentToSend returns nil if an entry is to go without content, and makes the entry say why.
func (p *pusher) contentToSend(e *entry.Entry) ([]byte, error) {
	if e.Kind != entry.File {
		return nil, nil
	}
	secret, err := p.view.Secret(e.Path, e.State)
	if secret {
		e.Kind = entry.Fingerprint
		e.Withheld = entry.Secret
	}
	if secret || err != nil || p.sent[e.Hash] {
		return nil, err
	}
	content, err := p.view.Content(*e)
	switch {
	case err == nil:
		p.sent[e.Hash] = true
		e.Dropped = ""
		return append([]byte{}, content...), nil // never nil
	case e.Dropped != "" && errors.Is(err, store.ErrNotKept):
		return nil, nil
	case errors.Is(err, store.ErrDamaged) || errors.Is(err, store.ErrNotKept):
		// A failing disk is when the rest is most worth sending.
		e.Dropped = entry.Lost
		p.Unreadable = append(p.Unreadable, e.ID)
		return nil, nil
	}
	return nil, err
}
