package store

import (
	"encoding/hex"
	"iter"
	"time"

	"smartconfig/shared/entry"
	"smartconfig/shared/scope"
	"smartconfig/shared/secret"
)

// A copy of a secret is a secret. The index has the hash of every secret fingerprint, but not
// every one of those speaks for other paths:
//
//   - One in a user's area speaks only for that area, or any user could end the history of a
//     system file by copying it.
//   - One that is secret by its mode does not speak for a path at which the same content was
//     stored while everyone could read it, or a sweeping chmod could never be taken back.
//   - One that was itself taken for a copy of either of those adds nothing to them.
//
// So a hash in the index only raises the question, and the entries that have it give the answer.

// contentIn is some content within one user's area, or with an empty area among the system's paths.
type contentIn struct {
	area string
	hash entry.Hash
}

// moment places an entry in history. The zero moment is never.
type moment struct {
	id   entry.ID
	time time.Time
}

// explains reports whether m came before other, or in the same commit.
func (m moment) explains(other moment) bool {
	if m.id == 0 {
		return false
	}
	return m.id < other.id || m.time.Equal(other.time)
}

// keepFirst sets m to the entry's moment unless it has one.
func (m *moment) keepFirst(e *entry.Entry) {
	if m.id == 0 {
		*m = moment{e.ID, e.Time}
	}
}

// secrecy is what history says of one contentIn.
type secrecy struct {
	// byRule is set if a path with a digest rule has had the content.
	byRule bool
	// closedAt has the paths that last had it under a mode that shuts others out.
	closedAt map[string]bool
	// openAt has the paths at which it was stored while everyone could read it.
	openAt map[string]bool
	// withheld is when it was first withheld for a reason that the entry does not show.
	withheld moment
	// decoy is when a mode or a user first made it a secret, which may be that reason.
	decoy moment
}

func (s *secrecy) learn(e *entry.Entry, rules *scope.Scope) {
	const othersRead = 0o004
	open := e.Mode&othersRead != 0
	switch {
	case e.Kind == entry.File && open:
		s.openAt[e.Path] = true
		s.withheld = moment{}
		delete(s.closedAt, e.Path)
	case !MarksSecret(e.State):
	case rules.Digest(e.Path):
		s.byRule = true
	case open || e.Dropped == entry.Purged:
		s.withheld.keepFirst(e)
	default:
		s.closedAt[e.Path] = true
		s.decoy.keepFirst(e)
	}
}

// bars reports whether the content must not be stored at path. A nil secrecy bars nothing.
func (s *secrecy) bars(path string) bool {
	switch {
	case s == nil:
		return false
	case s.byRule:
		return true
	case s.withheld.id != 0 && !s.decoy.explains(s.withheld):
		return true
	}
	return len(s.closedAt) > 0 && !s.openAt[path]
}

// secrecies has the secrecy of each hash in the index's table of secrets.
type secrecies struct {
	of    map[contentIn]*secrecy
	rules *scope.Scope
	tip   tip
}

// bars reports whether the content with a hash must not be stored at path.
func (s *secrecies) bars(path string, hash entry.Hash) bool {
	system := s.of[contentIn{"", hash}]
	own := s.of[contentIn{s.rules.UserArea(path), hash}]
	return system.bars(path) || own.bars(path)
}

// hides is bars for a version that is stored already. That is also hidden for as long as its own
// path has shut others out of it.
func (s *secrecies) hides(path string, hash entry.Hash) bool {
	own := s.of[contentIn{s.rules.UserArea(path), hash}]
	closed := own != nil && own.closedAt[path]
	return closed || s.bars(path, hash)
}

func (s *secrecies) about(content contentIn) *secrecy {
	if s.of[content] == nil {
		s.of[content] = &secrecy{closedAt: map[string]bool{}, openAt: map[string]bool{}}
	}
	return s.of[content]
}

// readSecrecies reads all history. It is called only for content that is a secret under one path
// and not plainly so under another, which most stores never meet.
func (v *View) readSecrecies() (*secrecies, error) {
	_, rules, err := v.Rules()
	if err != nil {
		return nil, err
	}
	if known := v.secrecies; known != nil && known.tip == v.tip && known.rules == rules {
		return known, nil
	}
	marked := map[entry.Hash]bool{}
	parseHash := func(key, _ []byte) (entry.Hash, error) { return entry.Hash(key[1:]), nil }
	for hash, err := range walkTable(v, secretTable, parseHash) {
		if err != nil {
			return nil, err
		}
		marked[hash] = true
	}
	s := &secrecies{of: map[contentIn]*secrecy{}, rules: rules, tip: v.tip}
	for e, err := range v.entriesWith(marked) {
		if err != nil {
			return nil, err
		}
		area := rules.UserArea(e.Path)
		s.about(contentIn{area, e.Hash}).learn(&e, rules)
		if area != "" && MarksSecret(e.State) && e.Dropped != entry.Purged {
			s.about(contentIn{"", e.Hash}).decoy.keepFirst(&e)
		}
	}
	v.secrecies = s
	return s, nil
}

// entriesWith yields the entries that have one of some hashes, oldest first. A line
// ends with its hash, so the others are passed over without being parsed.
func (v *View) entriesWith(hashes map[entry.Hash]bool) iter.Seq2[entry.Entry, error] {
	wanted := make(map[string]bool, len(hashes))
	for hash := range hashes {
		wanted[hex.EncodeToString(hash[:])] = true
	}
	digits := hex.EncodedLen(len(entry.Hash{}))
	lines := walkTable(v, entryTable, func(_, line []byte) ([]byte, error) { return line, nil })
	return func(yield func(entry.Entry, error) bool) {
		for line, err := range lines {
			if err != nil {
				yield(entry.Entry{}, err)
				return
			}
			ending := line[max(len(line)-digits, 0):]
			if wanted[string(ending)] && !yield(entry.ParseLine(string(line))) {
				return
			}
		}
	}
}

// withholdCopiesInBatch withholds the copies of secrets that are read together with them.
func (v *View) withholdCopiesInBatch(deltas []Delta, rules *scope.Scope) error {
	var (
		secrets []*Delta
		hashes  []entry.Hash
	)
	for i := range deltas {
		if d := &deltas[i]; MarksSecret(d.After()) {
			secrets = append(secrets, d)
			hashes = append(hashes, d.reading.Hash)
		}
	}
	if len(secrets) == 0 {
		return nil
	}
	stored, err := v.Objects(hashes)
	if err != nil {
		return err
	}
	fresh := map[contentIn]bool{}
	for i, d := range secrets {
		// Content that is stored already was not secret before, and only a rule changes that for all paths.
		if !stored[i].Kept() || rules.Digest(d.Path()) {
			fresh[contentIn{rules.UserArea(d.Path()), hashes[i]}] = true
		}
	}
	for i := range deltas {
		d := &deltas[i]
		hash := d.reading.Hash
		copied := fresh[contentIn{"", hash}] || fresh[contentIn{rules.UserArea(d.Path()), hash}]
		if copied && !secret.Blank(d.reading.Content) {
			d.withhold()
		}
	}
	return nil
}

// withholdCopiesOfKnown withholds the copies of secrets that history has.
func (v *View) withholdCopiesOfKnown(deltas []Delta, rules *scope.Scope) error {
	var ofSystem, ofUsers []*Delta
	err := v.seekEach(secretTable, len(deltas), func(i int) []byte {
		// A key that a crash has zeroed makes no secret of other files of zeros.
		if deltas[i].reading.Kind != entry.File || secret.Blank(deltas[i].reading.Content) {
			return nil
		}
		return hashKey(secretTable, deltas[i].reading.Hash)
	}, func(i int, _ []byte) error {
		d := &deltas[i]
		switch {
		case rules.UserArea(d.Path()) == "":
			ofSystem = append(ofSystem, d)
		case !d.Before.Same(d.reading.State):
			ofUsers = append(ofUsers, d)
		case d.Before.Kind == entry.Fingerprint:
			d.withhold() // A user's file is judged again only when it changes.
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := v.withholdUsersCopies(ofUsers, rules); err != nil {
		return err
	}
	if len(ofSystem) == 0 {
		return nil
	}
	known, err := v.readSecrecies()
	if err != nil {
		return err
	}
	for _, d := range ofSystem {
		if known.bars(d.Path(), d.reading.Hash) {
			d.withhold()
		}
	}
	return nil
}

// withholdUsersCopies goes by each path's newest entry alone. Otherwise any user could
// keep the recorder reading all history, by saving such a copy again and again.
func (v *View) withholdUsersCopies(suspects []*Delta, rules *scope.Scope) error {
	if len(suspects) == 0 {
		return nil
	}
	present, err := v.presentSecrets(rules)
	if err != nil {
		return err
	}
	for _, d := range suspects {
		hash := d.reading.Hash
		stored, err := v.Objects([]entry.Hash{hash})
		if err != nil {
			return err
		}
		// Content that is stored already was open before, so this takes back a chmod.
		ownSecret := present[contentIn{rules.UserArea(d.Path()), hash}] && !stored[0].Kept()
		if ownSecret || present[contentIn{"", hash}] {
			d.withhold()
		}
	}
	return nil
}

// presentSecrets returns the contents that some path's newest entry has as a secret.
func (v *View) presentSecrets(rules *scope.Scope) (map[contentIn]bool, error) {
	var ids []entry.ID
	for head, err := range v.Heads("/") {
		if err != nil {
			return nil, err
		}
		if head.Kind == entry.Fingerprint {
			ids = append(ids, head.ID)
		}
	}
	newest, err := v.lookupStored(ids)
	if err != nil {
		return nil, err
	}
	present := map[contentIn]bool{}
	for _, e := range newest {
		if MarksSecret(e.State) {
			present[contentIn{rules.UserArea(e.Path), e.Hash}] = true
		}
	}
	return present, nil
}
