package replica

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"

	"smartconfig/analyzer/internal/address"
	"smartconfig/analyzer/internal/keys"
	"smartconfig/analyzer/internal/replica/backend"
	"smartconfig/analyzer/internal/replica/piece"
	"smartconfig/shared/machine"
	"smartconfig/shared/store"
)

// ErrIncomplete says that a destination has lost something that was pushed to it.
var ErrIncomplete = errors.New("no longer has all that was pushed to it")

// checkEvery is how often an unattended push looks for every piece.
const checkEvery = 24 * time.Hour

// chooseChain starts a new chain unless the cursor's can go on.
func (p *pusher) chooseChain() error {
	epoch, err := machine.EpochAt(p.view, p.view.Last()+1)
	if err != nil {
		return err
	}
	// A damaged /etc/hostname is no reason to stop pushing.
	chain := piece.Chain{Host: cmp.Or(p.Host, hostname(p.machine), p.Head.Host), Lineage: strings.ToLower(epoch.Lineage)}
	if chain.Host == "" {
		return ErrNoHost
	} else if !address.ValidWord(chain.Lineage) {
		return errors.New("the store has no lineage yet: take a snapshot first")
	}
	// Another history must not hide the one that is there, which may be a living machine's.
	var replaces []piece.ID
	why, err := p.whyNotTheSame(chain)
	if err == nil && why == "" {
		why, err = p.whyStartOver(chain)
		if replaces = p.Unconfirmed; p.Head.Number > 0 {
			replaces = append(replaces, p.Head.ID)
		}
	}
	if err != nil || why == "" {
		return err
	} else if p.Head.Number > 0 {
		p.Why = why
	}
	chain.Start = time.Now().UTC().Format("20060102-") + strings.ToLower(rand.Text()[:6])
	p.Cursor = Cursor{
		Destination: p.Destination, Head: piece.Name{Place: piece.Place{Chain: chain}},
		Signer: keys.SignerOf(p.key), Audience: keys.Audience(p.Recipients), Unconfirmed: replaces, Sent: p.Sent,
	}
	return nil
}

// whyNotTheSame says why the store does not go on from what was pushed, if it does not.
func (p *pusher) whyNotTheSame(chain piece.Chain) (string, error) {
	stamp, err := stampOf(p.view, p.Head.Last)
	switch {
	case chain.Lineage != p.Head.Lineage:
		return "since this machine is a clone, with a lineage of its own", err
	case p.Head.Last > p.view.Last() || !stamp.IsZero() && !stamp.Equal(p.Stamp):
		return "since the store is not the one that was pushed before", err
	}
	return "", err
}

// whyStartOver says why the same history needs a new chain, if it does.
func (p *pusher) whyStartOver(chain piece.Chain) (string, error) {
	switch {
	case p.Afresh:
		return "as asked", nil
	case chain.Host != p.Head.Host:
		return "since this machine has a new name", nil
	case keys.SignerOf(p.key) != p.Signer:
		return "since this machine has a new key", nil
	case keys.Audience(p.Recipients) != p.Audience:
		return "since the recipients have changed", nil
	}
	if unmarked, err := p.unmarkedGap(); !unmarked {
		return "", err
	}
	return "since entries were let go before they had been pushed", nil
}

// unmarkedGap reports whether a gap starts in what was pushed and may take in
// entries that were not. The chain would show an old state in their place.
func (p *pusher) unmarkedGap() (bool, error) {
	if cuts, err := countCuts(p.view); err != nil || cuts == p.Cuts {
		return false, err
	}
	next := p.Head.Last + 1
	border, holed := store.Span{First: next, Last: next}, false
	for e, err := range p.view.Timeline(store.Span{First: next, Last: p.view.Last()}, store.OldestFirst) {
		if err != nil {
			return false, err
		}
		// A gap ends at an entry of its path, which comes after any that the gap took.
		if holed, next = holed || e.ID != next, e.ID+1; !holed {
			continue
		}
		for gap, err := range p.view.Gaps(e.Path, border) {
			if err != nil || gap.First < border.First {
				return err == nil, err
			}
		}
	}
	return false, nil
}

// checkChain makes sure that there is something to build on. Before a piece it
// costs one request, for the head. Only otherwise, or once a day, is the chain listed.
func (p *pusher) checkChain(due bool) (err error) {
	stale := time.Since(p.Checked).Abs() > checkEvery
	whole := p.Failure != "" || p.Unattended && stale || !p.Unattended && !due
	if p.Head.Number == 0 {
		return p.findEarlier()
	} else if !whole && !due {
		return nil
	}
	if whole {
		err = p.findAll()
	}
	if !whole || errors.Is(err, backend.ErrDenied) {
		err = p.findHead()
	}
	// Credentials that only write are enough.
	if p.Unchecked = errors.Is(err, backend.ErrDenied); err != nil && !p.Unchecked {
		return err
	}
	if whole {
		p.Checked = time.Now().UTC()
		return p.save(p.machine.Home)
	}
	return nil
}

// findEarlier looks, before the very first piece, for chains whose cursor was lost, which a purge must name.
func (p *pusher) findEarlier() error {
	if len(p.Sent) > 0 {
		return nil
	}
	pieces, err := listPieces(p.backend, p.Head.Host+"/"+p.Head.Lineage)
	if p.Sent = extents(pieces, p.Head.Lineage); len(p.Sent) > 0 {
		p.Why = "since the store had no note of what was pushed before"
	}
	if errors.Is(err, backend.ErrDenied) {
		return nil
	}
	return err
}

func (p *pusher) findHead() error {
	size, err := p.backend.Size(p.Head.String())
	if errors.Is(err, fs.ErrNotExist) || err == nil && size != p.HeadSize {
		return p.incomplete(p.Head.Number)
	}
	return err
}

func (p *pusher) findAll() error {
	pieces, err := listPieces(p.backend, p.Head.Dir())
	if err != nil {
		return err
	}
	head := slices.IndexFunc(pieces, func(l *listed) bool { return l.Name == p.Head && l.size == p.HeadSize })
	if head < 0 {
		return p.incomplete(p.Head.Number)
	} else if _, missing := pieces[head].ancestry(); missing != 0 {
		return p.incomplete(missing)
	}
	maps.DeleteFunc(p.Sent, func(chain string, _ Extent) bool { return p.deleted(chain) })
	return nil
}

// deleted reports whether someone has cleared a chain away, so that a purge need not name it.
func (p *pusher) deleted(chain string) bool {
	if chain == p.Head.Dir() {
		return false
	}
	pieces, err := listPieces(p.backend, chain)
	return err == nil && len(pieces) == 0
}

func (p *pusher) incomplete(number uint64) error {
	return fmt.Errorf("%v %w: piece %d is missing or changed", p.backend, ErrIncomplete, number)
}
