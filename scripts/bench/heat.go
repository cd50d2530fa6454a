package main

import (
	"errors"
	"fmt"
	"time"

	"smartconfig/scripts/demo/scratch"
)

// An entrant is a keeper with ability K, at a site that holds the input.
type entrant[K keeper] struct {
	name   string
	site   site
	keeper K
}

// A heat is the product and its peers, ready to work on one input.
type heat[K keeper] struct {
	bench    *bench
	input    input
	tree     scratch.Tree
	entrants []entrant[K]
	peers    []string // includes those that cannot be had
}

// eachHeat calls measure for each selected input, with the tools that have ability K.
// An input that fails does not stop the others.
func eachHeat[K keeper](b *bench, measure func(*heat[K]) error) error {
	var failures []error
	for _, in := range b.selectedInputs() {
		if b.ctx.Err() != nil {
			break
		}
		if err := errors.Join(runHeat(b, in, measure), b.removeSites()); err != nil {
			failures = append(failures, fmt.Errorf("input %s: %w", in.name, err))
		}
	}
	return errors.Join(failures...)
}

func runHeat[K keeper](b *bench, in input, measure func(*heat[K]) error) error {
	h, err := newHeat[K](b, in)
	if err != nil {
		return err
	}
	return measure(h)
}

func newHeat[K keeper](b *bench, in input) (*heat[K], error) {
	tree, err := in.build(b)
	if err != nil {
		return nil, err
	}
	b.table.note("%s: %s; %d files of %v in all, and %d links.", in.name, in.about,
		len(tree.Regular()), bytesOf(int64(tree.Size())), len(tree)-len(tree.Regular()))

	h := &heat[K]{bench: b, input: in, tree: tree}
	if err := h.enter(product); err != nil {
		return nil, err
	}
	for _, peer := range peers {
		_, able := peer.keeper(site{}, "").(K)
		wanted := in.allPeers || peer.name == "git"
		if !able || !wanted || !b.peers.has(peer.name) {
			continue
		}
		h.peers = append(h.peers, peer.name)
		if err := h.enter(peer); err != nil {
			return nil, err
		}
	}
	return h, nil
}

func (h *heat[K]) enter(t tool) error {
	program, ok := h.bench.findTool(t.name)
	if !ok {
		return nil
	}
	s, err := h.bench.newSite(h.tree)
	h.entrants = append(h.entrants, entrant[K]{t.name, s, t.keeper(s, program).(K)})
	return err
}

// stampAge is how old files must be for their timestamps to be trusted. Tools read a file again if it
// was written just before they last saw it, and a real /etc is older than that.
const stampAge = 2 * time.Second

// snapshotAged is snapshotAll for work that trusts timestamps.
func (h *heat[K]) snapshotAged() error {
	if err := scratch.Sleep(h.bench.ctx, stampAge); err != nil {
		return err
	}
	return h.snapshotAll()
}

// snapshotAll gives every entrant its first record, untimed.
func (h *heat[K]) snapshotAll() error {
	for _, e := range h.entrants {
		if err := e.keeper.reset(); err != nil {
			return err
		}
		if err := e.keeper.snapshot(); err != nil {
			return err
		}
	}
	return nil
}

// race times the work that steps describes for each entrant.
func (h *heat[K]) race(steps func(entrant[K]) contender) (map[string]quantity, error) {
	var contenders []contender
	for _, e := range h.entrants {
		c := steps(e)
		c.name = e.name
		c.dir = e.site.dir
		contenders = append(contenders, c)
	}
	return h.bench.race(h.input.cache, contenders...)
}

// peerTargets gives the targets that are set against each peer, by its name.
type peerTargets map[string][]target

// report adds a line to the table for each peer.
func (h *heat[K]) report(work string, figures map[string]quantity, targets peerTargets) {
	r := result{work: work, input: h.input.name, ours: figures[product.name]}
	if len(h.peers) == 0 {
		h.bench.table.add(r)
	}
	for _, peer := range h.peers {
		r.peer = peer
		r.theirs = figures[peer]
		r.targets = targets[peer]
		h.bench.table.add(r)
	}
}
