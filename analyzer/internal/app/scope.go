package app

import (
	"errors"

	"smartconfig/shared/entry"
	"smartconfig/shared/scan"
	"smartconfig/shared/scope"
	"smartconfig/shared/secret"
	"smartconfig/shared/store"
)

// Treatment says whether and how a path is recorded.
type Treatment struct {
	Path     string
	Recorded bool
	// Root is empty for a path outside every root.
	Root string
	// ExcludedAncestor is the directory above it, if any, that keeps it out.
	ExcludedAncestor string
	// FingerprintOnly says why its content is not stored, and is empty if it is.
	FingerprintOnly string
	Tier            scope.Tier
	Pinned, Local   bool
	// Rules are those that decided.
	Rules []scope.Rule
}

// Treatments explains some paths, which need not exist, under the rules that the
// machine's files ask for. With an error, it returns the paths before the one that failed.
func (a *App) Treatments(args []string) ([]Treatment, error) {
	view, err := a.Read()
	if err != nil && !errors.Is(err, store.ErrNoStore) {
		return nil, err
	}
	if view != nil {
		defer view.Close()
	}
	rules, err := a.askedRules(view)
	if err != nil {
		return nil, err
	}
	var all []Treatment
	for _, arg := range args {
		path, err := a.plainPath(rules, arg)
		if err != nil {
			return all, err
		}
		treatment, err := a.treatment(view, rules, path)
		if err != nil {
			return all, err
		}
		all = append(all, treatment)
	}
	return all, nil
}

// treatment takes a nil view if there is no store yet.
func (a *App) treatment(v *store.View, rules *scope.Scope, path string) (Treatment, error) {
	cursor := scan.Cursor(a.Machine.Root, rules)
	defer cursor.Close()
	reading, info, err := cursor.Read(path, scan.New(a.Machine).ContentLimit(rules, path))
	if err != nil {
		return Treatment{}, err
	}
	why := rules.Explain(path, info.Kind == entry.Dir)
	t := Treatment{Path: path, Root: why.Root.Path, ExcludedAncestor: why.ExcludedAncestor, Rules: present(why.Admission)}
	if !why.Covered || info.Special {
		return t, nil
	}
	t.Recorded = true
	t.Tier = why.Tier
	t.Pinned = why.Pinned != nil
	t.Local = why.Local != nil
	t.Rules = present(why.Admission, why.Digest, why.TierRule, why.Pinned)
	t.FingerprintOnly, err = whyFingerprintOnly(v, path, reading, why.Digest != nil)
	return t, err
}

func whyFingerprintOnly(v *store.View, path string, reading entry.Reading, byRule bool) (string, error) {
	switch {
	case reading.Kind == entry.Dir, reading.Kind == entry.Link:
		return "", nil
	case byRule:
		return "by rule", nil
	case reading.Kind == entry.Fingerprint:
		return "it is " + string(reading.Withheld), nil
	case reading.Kind != entry.File:
		return "", nil
	case secret.Holds(path, uint32(reading.Mode), reading.Content):
		return "it holds a key or other private data", nil
	case v == nil:
		return "", nil
	}
	known, err := v.Secret(path, reading.State)
	if err != nil || !known {
		return "", err
	}
	return "its content was fingerprint-only before", nil
}

func present(rules ...*scope.Rule) []scope.Rule {
	var all []scope.Rule
	for _, rule := range rules {
		if rule != nil {
			all = append(all, *rule)
		}
	}
	return all
}
