package replica

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"time"

	"smartconfig/analyzer/internal/replica/backend"
	"smartconfig/shared/entry"
)

// ErrIncomplete says that a destination has lost something that was pushed to it.
var ErrIncomplete = errors.New("no longer has all that was pushed to it")

// checkEvery is how often a push looks at every piece.
const checkEvery = 24 * time.Hour

// checkDestination makes sure that there is something to build on, and that no
// other copy of the store has built on it. Before a piece that costs one listing,
// from the head on. A full check lists every piece, and reads some or all.
func (p *pusher) checkDestination(due bool) error {
	if p.Head.Number == 0 {
		return p.lookForEarlierChains()
	}
	full := p.wantsFullCheck(due)
	if !full && !due {
		return nil
	}
	err := p.checkListing(full)
	if errors.Is(err, backend.ErrDenied) {
		p.Unchecked = true
		err = p.checkHeadAlone(due)
	}
	if err != nil {
		return err
	}
	if full {
		p.Checked = time.Now().UTC()
	}
	if !due {
		return p.save(p.machine.Home)
	}
	return nil // the cursor is saved before the next piece leaves
}

func (p *pusher) wantsFullCheck(due bool) bool {
	if p.Failure != "" || p.neverChecked() || time.Since(p.Checked).Abs() > checkEvery {
		return true
	}
	if p.Unattended {
		return false
	}
	// Someone who pushes by hand wants to know, and may just have mended the rights.
	return !due || p.Unchecked
}

// lookForEarlierChains runs before a chain's first piece. It finds chains that
// the cursor has no note of, which a purge must name.
func (p *pusher) lookForEarlierChains() error {
	pieces, err := listPieces(p.backend, p.Head.LineageDir(), "")
	p.Unchecked = errors.Is(err, backend.ErrDenied)
	if p.Unchecked {
		return nil // credentials that only write are enough to push
	}
	if err != nil {
		return err
	}
	if len(p.Sent) == 0 && len(pieces) > 0 {
		p.Why = "since the store had no note of what was pushed before"
	}
	p.noteOtherWriters(pieces)
	return nil
}

func (p *pusher) checkListing(full bool) error {
	after := p.Head.NumberPrefix()
	if full {
		after = ""
	}
	pieces, err := listPieces(p.backend, p.Head.LineageDir(), after)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(pieces, func(l *listed) bool { return l.Name == p.Head && l.size == p.HeadSize })
	if i < 0 {
		return p.lost(p.Head.Number)
	}
	p.noteOtherWriters(pieces)
	if !full {
		return nil
	}
	chain, missing := pieces[i].ancestry()
	if missing != 0 {
		return p.lost(missing)
	}
	if err := p.readBack(chain); err != nil {
		return err
	}
	p.Lost = 0
	p.Unchecked = false
	p.Readable = true
	p.forgetDeletedChains(pieces)
	return nil
}

// readBack verifies the bytes of a whole chain. It passes over the pieces that an
// earlier check has read, as long as the backend vouches that none has changed.
// The head is always read, to prove that reading is still allowed.
func (p *pusher) readBack(chain []*listed) error {
	unread := chain
	known := min(p.Verified.Pieces, len(chain))
	if p.Verified.Versions != "" && p.Verified.Versions == digestVersions(chain[:known]) {
		unread = chain[min(known, len(chain)-1):]
	}
	source := Source{Backend: p.backend, Signer: p.Signer}
	for len(unread) > 0 {
		fetched, err := source.fetchSome(unread)
		unread = unread[len(fetched):]
		_, damaged := errors.AsType[*PieceError](err)
		if damaged || errors.Is(err, fs.ErrNotExist) {
			return p.lost(unread[0].Number)
		}
		if err != nil {
			return err
		}
		p.Progress.Report("checking", int64(len(chain)-len(unread)), int64(len(chain)))
	}
	p.Verified = verified{Pieces: len(chain), Versions: digestVersions(chain)}
	return nil
}

// digestVersions sums up what a listing says of some pieces' bytes. It is empty
// if the backend does not vouch for them all.
func digestVersions(pieces []*listed) string {
	sum := sha256.New()
	for _, l := range pieces {
		if l.version == "" {
			return ""
		}
		fmt.Fprintf(sum, "%v %d %q\n", l.ID, l.size, l.version)
	}
	return hex.EncodeToString(sum.Sum(nil)[:16])
}

// checkHeadAlone is for credentials that may not list, or may not read. To one
// that may not list, S3 gives the same refusal for a missing object as for a forbidden one.
func (p *pusher) checkHeadAlone(due bool) error {
	if p.Lost != 0 && p.Lost != p.Head.Number {
		return p.lost(p.Lost) // nothing can show that it has come back
	}
	size, err := p.backend.Size(p.Head.String())
	switch {
	case errors.Is(err, backend.ErrDenied) && p.Readable && !due:
		return fmt.Errorf("piece %d is gone, or may no longer be read: %w", p.Head.Number, err)
	case errors.Is(err, backend.ErrDenied):
		p.refused = p.Head.Number
		return nil
	case errors.Is(err, fs.ErrNotExist):
		return p.lost(p.Head.Number)
	case err != nil:
		return err
	case size != p.HeadSize:
		return p.lost(p.Head.Number)
	}
	p.Lost = 0
	p.Readable = true
	return nil
}

// checkArrival finds out whether the piece that was just sent can be read back.
// If it can, and the one before it was refused, then that one is missing.
func (p *pusher) checkArrival() error {
	earlier := p.refused
	p.refused = 0
	size, err := p.backend.Size(p.Head.String())
	switch {
	case errors.Is(err, backend.ErrDenied):
		p.Readable = false
		p.Unchecked = true
		return nil
	case errors.Is(err, fs.ErrNotExist):
		return p.lost(p.Head.Number)
	case err != nil:
		return err
	case size != p.HeadSize:
		return p.lost(p.Head.Number)
	}
	p.Readable = true
	if earlier != 0 {
		return p.lost(earlier)
	}
	return nil
}

// noteOtherWriters looks in a listing for pieces that this store did not send. They
// come from a later state of the store, of which this is an older copy, or from a clone.
func (p *pusher) noteOtherWriters(pieces []*listed) {
	known := p.Head.Last
	if p.Head.Number == 0 {
		known = p.view.Last()
	}
	for _, l := range pieces {
		if l.children > 0 || p.Afresh || !p.sentByAnother(l, known) {
			continue
		}
		if p.Ahead == (Lead{}) {
			p.Ahead = Lead{First: known + 1, Last: l.Last, Head: l.ID}
			p.FoundAhead = true
		}
	}
	for dir, extent := range extents(pieces, p.Head.Lineage) {
		p.noteSent(dir, extent)
	}
}

// sentByAnother reports whether a branch that ends with a piece goes on from what this store knows.
func (p *pusher) sentByAnother(end *listed, known entry.ID) bool {
	if end.Chain != p.Head.Chain {
		_, noted := p.Sent[end.Dir()]
		earlier := p.Head.Number > 0 && end.StartDate() < p.Head.StartDate()
		return !noted && !earlier && end.Last > known
	}
	if slices.Contains(p.Unconfirmed, end.ID) && end.Last <= p.view.Last() {
		return false
	}
	for l := end.parent; l != nil && l.Number >= p.Head.Number; l = l.parent {
		if l.Name == p.Head {
			return true
		}
	}
	return false
}

// forgetDeletedChains drops the note of any chain that someone has cleared away,
// so that a purge need not name it. The listing is that of the whole lineage.
func (p *pusher) forgetDeletedChains(listing []*listed) {
	present := extents(listing, p.Head.Lineage)
	maps.DeleteFunc(p.Sent, func(dir string, _ Extent) bool {
		if path.Dir(dir) == p.Head.LineageDir() {
			_, found := present[dir]
			return !found
		}
		// The chain is under an earlier name or lineage. One that cannot be listed stays noted.
		pieces, err := listPieces(p.backend, dir, "")
		return err == nil && len(pieces) == 0
	})
}

func (p *pusher) lost(number uint64) error {
	p.Lost = number
	return fmt.Errorf("%v %w: piece %d is missing or changed", p.backend, ErrIncomplete, number)
}
