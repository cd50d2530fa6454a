package diagnose

import (
	"slices"

	"smartconfig/analyzer/internal/history"
	"smartconfig/shared/entry"
	"smartconfig/shared/store"
)

// Exposure is a path of which the store holds a secret version.
type Exposure struct {
	Path string
	// Purge are the arguments of the sc command that erases those versions, and no other.
	Purge []string
}

func exposed(v *store.View, heads []store.Head) ([]Exposure, error) {
	_, rules, err := v.Rules()
	if err != nil {
		return nil, err
	}
	var found []Exposure
	for _, head := range heads {
		if head.Kind == entry.Dir || head.Kind == entry.Link {
			continue
		}
		byRule := rules.Digest(head.Path)
		if head.Kind != entry.Fingerprint && !byRule {
			continue
		}
		stored, err := hasSecretStored(v, head)
		if err != nil {
			return nil, err
		}
		switch {
		case stored && byRule: // The rule makes every version a secret.
			found = append(found, Exposure{head.Path, []string{"purge", head.Path}})
		case stored:
			found = append(found, Exposure{head.Path, []string{"purge", head.Path, "--secrets"}})
		}
	}
	return found, nil
}

func hasSecretStored(v *store.View, head store.Head) (bool, error) {
	// What was stored came first, so a key that is rotated daily costs no more than this.
	const mostUnstored = 64
	newest, err := v.Entry(head.ID)
	if err != nil {
		return false, unlessNotKept(err)
	}
	secret, err := v.Secret(head.Path, newest.State)
	if err != nil || !secret {
		return false, err
	}
	if newest.Blank() { // A crash has zeroed the file, so the stored version is the only one.
		return false, nil
	}
	unstored := 0
	for id, err := range v.KeptVersions(head.Path, store.Always, store.OldestFirst) {
		if err != nil {
			return false, err
		}
		e, err := v.Entry(id)
		if err != nil {
			return false, err
		}
		if e.Kind == entry.Fingerprint {
			unstored++
		}
		holds, err := history.HoldsSecret(v, e)
		if err != nil || holds || unstored == mostUnstored {
			return holds, err
		}
	}
	return false, nil
}

// fixNeeds reports whether a fault is mended by putting back a version that the purge would erase.
func (x *examination) fixNeeds(exposure Exposure) bool {
	return slices.ContainsFunc(x.Faults, func(f Fault) bool {
		return f.Fix.Proven() && slices.Contains(f.Fix.Plan.Paths(), exposure.Path)
	})
}
