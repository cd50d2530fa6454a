package upkeep

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"smartconfig/analyzer/internal/history"
	"smartconfig/shared/entry"
	"smartconfig/shared/machine"
	"smartconfig/shared/scope"
	"smartconfig/shared/store"
)

// fate is what a purge does with some bytes, under whichever path they are.
// Where two apply, the later in this list holds.
type fate uint8

const (
	unrelated     fate = iota
	erased             // the content and its hash go
	fingerprinted      // the content goes; the hash stays, as a secret that is still on the disk
	spared             // both stay, as a path's present version
)

// Purge is a plan to erase a path's old content.
type Purge struct {
	// Losses is sorted by path, and includes the other paths that had the same bytes.
	Losses []Loss
	// Holders are other paths that have some of those bytes now, which therefore stay.
	Holders []string
	// Sharers are system paths that have had the same bytes as a user's path that is
	// purged. Those bytes stay, since a user must not decide what the system keeps.
	Sharers []string
	// Exposed are the entries that lose content or a link's target, oldest first.
	Exposed []entry.ID
	// Originals is the size of the damaged files that repairs set aside. They go too.
	Originals int64

	view     *store.View
	path     string
	rules    *scope.Scope
	fates    map[entry.Hash]fate
	ofSystem map[entry.Hash]bool // condemned under a system path, and not only under a user's
	links    map[entry.ID]bool   // a link's content is its target, so its entry has to go
	// attributes has the entries with an old value of a free-text attribute.
	attributes map[entry.ID]bool

	secretsOnly bool

	entryBytes, contentBytes int64
}

// PlanPurge works out how to erase the old content of a path, and of all below
// it. With a point, only the versions that had been replaced by then are old.
// The view must have the machine's rules in force.
func PlanPurge(m *machine.Machine, v *store.View, path string, before entry.ID, progress store.Progress) (*Purge, error) {
	return planPurge(m, v, path, before, false, progress)
}

// PlanPurgeOfSecrets is PlanPurge for only those versions that would not be stored
// today. The path's other versions can still be put back afterwards.
func PlanPurgeOfSecrets(m *machine.Machine, v *store.View, path string, before entry.ID, progress store.Progress) (*Purge, error) {
	return planPurge(m, v, path, before, true, progress)
}

func planPurge(m *machine.Machine, v *store.View, path string, before entry.ID, secretsOnly bool, progress store.Progress) (*Purge, error) {
	p := &Purge{Originals: v.OriginalsSize(), view: v, path: path, secretsOnly: secretsOnly, fates: map[entry.Hash]fate{}, links: map[entry.ID]bool{}}
	_, rules, err := v.Rules()
	if err != nil {
		return nil, err
	}
	p.rules = rules
	p.ofSystem = map[entry.Hash]bool{}
	p.attributes = map[entry.ID]bool{}
	for head, err := range v.Heads(path) {
		if err != nil {
			return nil, err
		}
		if err := p.condemn(head, before); err != nil {
			return nil, err
		}
	}
	if err := p.spareSharers(); err != nil {
		return nil, err
	}
	if err := p.sparePresent(m); err != nil {
		return nil, err
	}
	return p, p.count(progress)
}

// condemn marks the content of every version of one path, but for those from a point on.
func (p *Purge) condemn(head store.Head, before entry.ID) error {
	var targets []string // that the path must keep
	lasting := map[entry.Xattr]bool{}
	old := before == 0
	for id, err := range p.view.KeptVersions(head.Path, store.Always, store.NewestFirst) {
		if err != nil {
			return err
		}
		e, err := p.view.Entry(id)
		if err != nil {
			return err
		}
		concerned, err := p.concerns(e)
		stays := !old || id == head.ID
		p.condemnAttributes(e, concerned && !stays, lasting)
		erasedAlready := e.Dropped == entry.Purged && e.Hash == standIn(e.ID)
		switch {
		case err != nil:
			return err
		case !concerned:
		case e.Kind == entry.Link && stays:
			targets = append(targets, e.Target)
		case e.Kind == entry.Link && !slices.Contains(targets, e.Target):
			p.links[id] = true
		case !e.Kind.Regular(), e.Size == 0, erasedAlready, e.What == entry.Purge:
		case old:
			p.assign(e.Hash, erased)
			p.ofSystem[e.Hash] = p.ofSystem[e.Hash] || p.rules.UserArea(e.Path) == ""
		default:
			p.assign(e.Hash, spared)
		}
		old = old || id <= before
	}
	return nil
}

// condemnAttributes is given a path's entries with the newest first. It notes the
// attributes of those that stay, and condemns an old one that has any other.
func (p *Purge) condemnAttributes(e entry.Entry, old bool, lasting map[entry.Xattr]bool) {
	for _, x := range e.Xattrs {
		if !old {
			lasting[x] = true
		} else if x.IsFreeText() && !lasting[x] {
			p.attributes[e.ID] = true
		}
	}
}

func (p *Purge) concerns(e entry.Entry) (bool, error) {
	if !p.secretsOnly {
		return true, nil
	}
	return history.HoldsSecret(p.view, e)
}

// assign gives some bytes a fate, unless they have one that takes precedence.
func (p *Purge) assign(hash entry.Hash, f fate) { p.fates[hash] = max(p.fates[hash], f) }

// standIn replaces an erased hash. It differs for each entry, so that no two of
// them are taken to have had the same content.
func standIn(id entry.ID) entry.Hash { return entry.Sum([]byte("purged " + id.String())) }

// edit reports what it did to an entry as a loss.
func (p *Purge) edit(e *entry.Entry) (loss Loss) {
	f := p.fates[e.Hash]
	switch {
	case p.links[e.ID]:
		loss.Entries++
	case f == erased:
		e.Hash = standIn(e.ID)
		e.Dropped = entry.Purged
		loss.Contents++
	case f == fingerprinted && e.Kind == entry.File:
		e.Kind = entry.Fingerprint
		e.Withheld = entry.Secret
		e.Dropped = entry.Purged
		loss.Contents++
	case p.attributes[e.ID] && e.Dropped != entry.Purged:
		loss.Entries++ // Without the attribute, it would pass for a version that never was.
	}
	if p.attributes[e.ID] {
		e.Xattrs = slices.DeleteFunc(slices.Clone(e.Xattrs), entry.Xattr.IsFreeText)
	}
	return loss
}

func (p *Purge) count(progress store.Progress) error {
	inventory, err := p.view.Inventory()
	if err != nil {
		return err
	}
	losses := map[string]Loss{}
	counted := make([]bool, inventory.Len())
	for e, err := range p.view.Entries(store.Always, store.OldestFirst) {
		if err != nil {
			return err
		}
		stored := e.Kind != entry.Fingerprint
		loss := p.edit(&e)
		if loss != (Loss{}) {
			if stored {
				p.Exposed = append(p.Exposed, e.ID)
			}
			loss = Total([]Loss{loss, losses[e.Path]})
			loss.Path = strings.Clone(e.Path)
			losses[loss.Path] = loss
		}
		p.entryBytes += store.Footprint(&e)
		if object, stored := inventory.Find(e.State); stored && !counted[object] {
			counted[object] = true
			p.contentBytes += inventory.Size(object)
		}
		progress.Report("planning", int64(e.ID), int64(p.view.Last()))
	}
	for _, path := range slices.Sorted(maps.Keys(losses)) {
		p.Losses = append(p.Losses, losses[path])
	}
	return nil
}

// Apply carries the plan out, and closes its view. Each path that loses anything
// gets an entry that says so. Even without losses every file is written anew, since
// a crash can leave content in a pack that no entry knows of.
func (p *Purge) Apply(by entry.Author, options Options) error {
	planned := p.view.Last()
	return options.apply(p.view, store.Revision{
		Cause: entry.Purged, EntryBytes: p.entryBytes, ContentBytes: p.contentBytes,
		Edit: func(e *entry.Entry) bool { return p.edit(e).Entries == 0 },
		Conclude: func(now *store.View) ([]entry.Entry, error) {
			for e, err := range now.Entries(store.Span{First: planned + 1, Last: now.Last()}, store.OldestFirst) {
				if err != nil {
					return nil, err
				}
				if p.edit(&e) != (Loss{}) {
					return nil, store.ErrOvertaken // the bytes have come back
				}
			}
			return p.notices(now, by)
		},
	})
}

// notices repeat each path's newest state, so they change nothing.
func (p *Purge) notices(now *store.View, by entry.Author) (notices []entry.Entry, err error) {
	for _, loss := range p.Losses {
		e, err := now.At(loss.Path, now.Last())
		if errors.Is(err, store.ErrNotKept) {
			continue // it has no known state to repeat
		}
		if err != nil {
			return nil, err
		}
		p.edit(&e)
		message := fmt.Sprintf("erased %d of its versions", loss.Entries+loss.Contents)
		notices = append(notices, entry.Entry{
			Path: e.Path, State: e.State, Dropped: e.Dropped, Tier: e.Tier,
			What: entry.Purge, Origin: entry.Manual, By: by, Message: message,
		})
	}
	return notices, nil
}
