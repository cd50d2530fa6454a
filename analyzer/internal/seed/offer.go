package seed

import (
	"slices"
	"strings"

	"smartconfig/analyzer/internal/bundle"
	"smartconfig/analyzer/internal/changes"
	"smartconfig/analyzer/internal/restore"
	"smartconfig/shared/entry"
	"smartconfig/shared/store"
)

// Privileged is the reason for which a path is copied without some of its metadata.
var Privileged = restore.DeclareReason("seed-privileged", "has a setuid or setgid bit, a flag or a privileged attribute")

// selector asks the engine for the chosen items, and for the absence of what the source lacks.
func (p *Proposal) selector() restore.Selector {
	paths := make([]string, 0, len(p.source.Items))
	for i := range p.source.Items {
		if p.reasons[i] == "" {
			paths = append(paths, p.source.Items[i].Path)
		}
	}
	var gate *changes.Gate // The engine plans in one view, and may apply in another.
	var gated *store.View
	return restore.Foreign(paths, func(v *store.View, d *store.Delta) (restore.Offer, error) {
		if v != gated {
			gate = changes.NewGate(v, p.engine.Machine)
			gated = v
		}
		i, listed := p.source.Index(d.Path())
		switch {
		case p.reasons == nil: // the engine plans anew, as a file changed under it
			return restore.Offer{}, ErrMoved
		case !listed:
			return p.offerRemoval(gate, d)
		case p.reasons[i] != "":
			return restore.Offer{}, nil
		}
		return p.offer(v, gate, d, &p.source.Items[i])
	})
}

func (p *Proposal) offer(v *store.View, gate *changes.Gate, d *store.Delta, it *bundle.Item) (restore.Offer, error) {
	// An abort could not remove a copy of what history takes for a secret.
	if secret, err := v.Secret(it.Path, it.State); secret || err != nil {
		return restore.Offer{Keep: Fingerprint}, err
	}
	have, want := d.After(), it.State
	reason, err := p.own(gate, d)
	if err != nil {
		return restore.Offer{}, err
	}
	replaces := have.Kind == entry.Fingerprint || !have.SameContent(want)
	if reason != "" && replaces {
		return restore.Offer{Keep: reason}, nil
	}
	want.Metadata, err = p.renumber(it.Path, want.Metadata)
	if err != nil {
		return restore.Offer{}, err
	}
	want.Xattrs = p.relabel(want.Xattrs, have.Metadata)
	plain := unprivileged(want)
	if !plain.Same(want) && !p.named(it.Path) && !have.Same(want) {
		want = plain
		p.stripped[it.Path] = true
	}
	return restore.Offer{Wanted: true, State: want, Content: it.Content}, nil
}

func (p *Proposal) offerRemoval(gate *changes.Gate, d *store.Delta) (restore.Offer, error) {
	path, have := d.Path(), d.After()
	extra := !p.KeepExtra && have.Kind != entry.Absent && p.source.Lacks(path, have.Kind == entry.Dir)
	if !extra || entry.WithinAny(path, p.Exclude) {
		return restore.Offer{}, nil
	}
	staysLocal := !p.named(path) && p.local(path)
	if staysLocal || p.unnamedHalf(path) {
		return restore.Offer{}, nil
	}
	reason, err := p.own(gate, d)
	return restore.Offer{Wanted: reason == "", Keep: reason}, err
}

// own returns why what the target has at a path must stay, if it must.
func (p *Proposal) own(gate *changes.Gate, d *store.Delta) (restore.Reason, error) {
	have := d.After()
	switch {
	case have.Withheld == entry.Secret:
		return OwnSecret, nil
	case have.Kind == entry.Fingerprint:
		return restore.TooLarge, nil
	case p.named(d.Path()), p.unchanged(d):
		return "", nil
	case changes.HoldsSecret(d.Path(), have, d.Content()):
		return OwnSecret, nil
	}
	private, err := gate.Private(changes.OnDisk(d).Entry)
	if private {
		return OwnPrivate, err
	}
	return "", err
}

// unchanged reports whether both machines have the same content at a path. It has
// then been searched for secrets already, as the source's.
func (p *Proposal) unchanged(d *store.Delta) bool {
	it := p.source.Item(d.Path())
	return it != nil && it.SameContent(d.After())
}

// relabel lets the source's SELinux label stand only on a new path of a labelled machine.
func (p *Proposal) relabel(xattrs []entry.Xattr, have entry.Metadata) []entry.Xattr {
	label, exists := have.Xattr(entry.SELinuxLabel)
	if p.labelled && !exists {
		return xattrs
	}
	xattrs = slices.DeleteFunc(xattrs, func(x entry.Xattr) bool { return x.Name == entry.SELinuxLabel })
	if exists {
		xattrs = append(xattrs, entry.Xattr{Name: entry.SELinuxLabel, Value: label})
		entry.SortXattrs(xattrs)
	}
	return xattrs
}

// unprivileged returns a state without what would let a file run with another's
// rights, or resist its own administrator. On a directory, setgid does neither.
func unprivileged(s entry.State) entry.State {
	const setuid, setgid = 0o4000, 0o2000
	s.Flags = 0
	if s.Kind == entry.File {
		s.Mode &^= setuid | setgid
	}
	s.Xattrs = slices.DeleteFunc(slices.Clone(s.Xattrs), func(x entry.Xattr) bool {
		return !x.IsACL() && x.Name != entry.SELinuxLabel && !strings.HasPrefix(x.Name, "user.")
	})
	return s
}
