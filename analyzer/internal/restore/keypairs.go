package restore

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"smartconfig/analyzer/internal/keypair"
	"smartconfig/shared/entry"
	"smartconfig/shared/scan"
	"smartconfig/shared/store"
)

// largestKeyFile bounds what is read in search of keys and certificates.
const largestKeyFile = 256 << 10

// publicHalf is a step that changes a certificate, a chain or a public key.
type publicHalf struct {
	path       string
	step       *Step
	have, want keypair.Public
}

// privateKey is a file that will hold a key, or some other secret, after the plan.
type privateKey struct {
	path string
	ids  []keypair.ID
	// hash is that of the content which it will have.
	hash entry.Hash
}

// checkKeyPairs keeps a certificate or a public key with its private key, since
// history does not have the former key. The chain that vouches for such a
// certificate stays with it. A path that is itself named goes back regardless.
func (p *planner) checkKeyPairs() error {
	halves := p.publicHalves()
	if len(halves) == 0 {
		return nil
	}
	keys, err := p.privateKeys()
	if err != nil {
		return fmt.Errorf("look for private keys: %w", err)
	}
	if slices.ContainsFunc(halves, func(half publicHalf) bool { return half.mayHaveKeyBeyond(keys) }) {
		outside, err := p.keysOutside()
		if err != nil {
			return fmt.Errorf("look for private keys outside the scope: %w", err)
		}
		keys = append(keys, outside...)
	}
	held := map[string]Leftover{}
	var leaves []publicHalf
	for _, half := range halves {
		key, err := p.strandedKey(half, keys)
		if err != nil {
			return err
		}
		if key != "" {
			held[half.path] = Leftover{Reason: PublicHalf, Detail: key}
			leaves = append(leaves, half)
		}
	}
	for _, chain := range halves {
		for _, leaf := range leaves {
			beside := path.Dir(chain.path) == path.Dir(leaf.path)
			if beside && held[chain.path].Reason == "" && chain.have.Issued(leaf.have) && !chain.want.Issued(leaf.have) {
				held[chain.path] = Leftover{Reason: Chain, Detail: leaf.path}
			}
		}
	}
	return p.drop(func(step *Step) (Reason, string, error) { return held[step.Path].Reason, held[step.Path].Detail, nil })
}

// mayHaveKeyBeyond reports whether the step changes the file's key, and that is none of some keys.
func (h publicHalf) mayHaveKeyBeyond(keys []privateKey) bool {
	if h.step.Action() == Remove || sharesAny(h.have.IDs, h.want.IDs) {
		return false
	}
	return !slices.ContainsFunc(keys, func(key privateKey) bool { return sharesAny(key.ids, h.have.IDs) })
}

func (p *planner) publicHalves() []publicHalf {
	var halves []publicHalf
	for i := range p.Steps {
		step := &p.Steps[i]
		readable := step.Have.Kind == entry.File || step.Have.Kind == entry.Link
		if !readable || step.Action() == Adjust || slices.Contains(p.selection.named, step.Path) {
			continue
		}
		have := keypair.ReadPublic(step.Path, p.presentContent(step))
		if len(have.IDs) > 0 || strings.HasSuffix(step.Path, ".pub") {
			halves = append(halves, publicHalf{step.Path, step, have, keypair.ReadPublic(step.Path, p.plannedContent(step.Path))})
		}
	}
	return halves
}

func (p *planner) presentContent(step *Step) []byte {
	if step.seen != nil && step.Have.Kind == entry.File && step.Have.Size <= largestKeyFile {
		return step.seen.Content()
	}
	content, _ := p.Machine.Root.ReadFile(step.Path, largestKeyFile) // What cannot be read is in use by nothing.
	return content
}

// plannedContent returns what a path will read as after the plan, or nil if that cannot be told.
func (p *planner) plannedContent(name string) []byte {
	const mostLinks = 8
	for range mostLinks {
		step := p.step(name)
		switch {
		case step == nil || step.Action() == Adjust:
			content, _ := p.Machine.Root.ReadFile(name, largestKeyFile)
			return content
		case step.Want.Kind == entry.Link && path.IsAbs(step.Want.Target):
			name = path.Clean(step.Want.Target)
		case step.Want.Kind == entry.Link:
			name = path.Join(path.Dir(name), step.Want.Target)
		case !step.Want.Kind.Regular() || step.Want.Size > largestKeyFile:
			return nil
		case step.Drafted():
			content, _ := step.supply()
			return content
		default:
			content, _ := p.view.Content(entry.Entry{Path: name, State: step.Want})
			return content
		}
	}
	return nil
}

// privateKeys looks through the whole scope, since a key is often far from its certificate.
func (p *planner) privateKeys() ([]privateKey, error) {
	secrets := map[string]bool{}
	for head, err := range p.view.Heads("/") {
		if err != nil {
			return nil, err
		}
		if head.Kind == entry.Fingerprint {
			secrets[head.Path] = true
		}
	}
	_, err := p.eachDelta(scan.Request{TrustStamps: true}, func(d *store.Delta) error {
		if d.After().Withheld == entry.Secret {
			secrets[d.Path()] = true
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	var keys []privateKey
	for _, name := range slices.Sorted(maps.Keys(secrets)) {
		if content := p.plannedContent(name); content != nil {
			keys = append(keys, privateKey{name, keypair.ReadPrivate(content), entry.Sum(content)})
		}
	}
	return keys, nil
}

// strandedKey returns the private key that a step would leave without its public half, if any.
func (p *planner) strandedKey(half publicHalf, keys []privateKey) (string, error) {
	if sharesAny(half.have.IDs, half.want.IDs) {
		return "", nil
	}
	wantHasKey := slices.ContainsFunc(keys, func(key privateKey) bool { return sharesAny(key.ids, half.want.IDs) })
	for _, key := range keys {
		// A key that cannot be read, as under a passphrase, has only its name to go by.
		presumed := len(key.ids) == 0 && stem(key.path) == stem(half.path) && p.cannotGoBack(key.path)
		if presumed {
			return key.path, nil
		}
		if !sharesAny(key.ids, half.have.IDs) {
			continue
		}
		if half.step.Action() == Remove {
			// The certificate is new. It stays only if its key was to go too, and cannot.
			if p.cannotGoBack(key.path) {
				return key.path, nil
			}
			continue
		}
		// A spare copy of the old key is no help if the file that is in use has the new one.
		renewed, err := p.renewedSince(key, half.step.From)
		if err != nil {
			return "", err
		}
		if renewed || !wantHasKey {
			return key.path, nil
		}
	}
	return "", nil
}

func (p *planner) cannotGoBack(key string) bool {
	return slices.ContainsFunc(p.Leftovers, func(left Leftover) bool { return left.Path == key && left.Reason == Protected })
}

// renewedSince reports whether a key's file has held another key since an entry.
func (p *planner) renewedSince(key privateKey, since entry.ID) (bool, error) {
	for id, err := range p.view.KeptVersions(key.path, store.Always, store.NewestFirst) {
		if err != nil {
			return false, err
		}
		version, err := p.view.Entry(id)
		if err != nil {
			return false, err
		}
		if version.Kind == entry.Fingerprint && version.Hash != key.hash {
			return true, nil
		}
		if id <= since {
			break
		}
	}
	return false, nil
}

func sharesAny(a, b []keypair.ID) bool {
	return slices.ContainsFunc(a, func(id keypair.ID) bool { return slices.Contains(b, id) })
}

// stem returns what site.key has in common with site.crt, and id_rsa with id_rsa-cert.pub.
func stem(file string) string {
	name := path.Base(file)
	return strings.TrimSuffix(strings.TrimSuffix(name, path.Ext(name)), "-cert")
}
