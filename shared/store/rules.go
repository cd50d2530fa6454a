package store

import (
	"fmt"
	"slices"

	"smartconfig/shared/entry"
	"smartconfig/shared/scope"
)

// Rules is what a machine adds to the default scope.
type Rules struct {
	Override Text  `json:"override,omitempty"`
	Homes    Paths `json:"homes,omitempty"`
	KeyFiles Paths `json:"key_files,omitempty"`
	StoreDir Text  `json:"store_dir,omitempty"`
}

// lastRules are the last valid rules that a writer used.
var lastRules = DeclareFact(FactKind[Rules]{Name: "rules", Reach: Replicated})

// Equal reports whether r and other are the same rules.
func (r Rules) Equal(other Rules) bool {
	return r.Override == other.Override && r.StoreDir == other.StoreDir &&
		slices.Equal(r.Homes, other.Homes) && slices.Equal(r.KeyFiles, other.KeyFiles)
}

// Compile returns the scope that the rules describe.
func (r Rules) Compile() (*scope.Scope, error) { return r.CompileUnder(scope.DefaultID) }

// CompileUnder returns the scope that the rules described under one release's default.
func (r Rules) CompileUnder(defaultID string) (*scope.Scope, error) {
	return scope.New(scope.Inputs{
		Default: defaultID, Override: []byte(r.Override),
		Homes: r.Homes, KeyFiles: r.KeyFiles, StoreDir: string(r.StoreDir),
	})
}

// Rules returns the rules in force and their scope: those given to UseRules, or
// else the last that a writer used.
func (v *View) Rules() (Rules, *scope.Scope, error) {
	if v.scope == nil {
		rules, _, err := lastRules.Get(v)
		if err != nil {
			return Rules{}, nil, err
		}
		if err := v.UseRules(rules); err != nil {
			return Rules{}, nil, fmt.Errorf("compile the stored scope: %w", err)
		}
	}
	return v.rules, v.scope, nil
}

// UseRules puts rules in force, unless they do not compile. A writer stores
// them with its next commit.
func (v *View) UseRules(rules Rules) error {
	if v.scope != nil && rules.Equal(v.rules) {
		return nil
	}
	compiled, err := rules.Compile()
	if err != nil {
		return err
	}
	v.rules = rules
	v.scope = compiled
	return nil
}

// MarksSecret reports whether a state's hash may keep copies of its content out
// of the store. Empty content is everyone's.
func MarksSecret(s entry.State) bool { return s.Withheld == entry.Secret && s.Size > 0 }

// Secret reports whether a path, or a file's content wherever it is, is
// fingerprint-only, so that even a stored version must not be shown.
func (v *View) Secret(path string, s entry.State) (bool, error) {
	_, rules, err := v.Rules()
	if err != nil {
		return false, err
	}
	switch s.Kind {
	case entry.Dir, entry.Link:
		return false, nil
	case entry.Absent:
		return rules.Digest(path), nil
	}
	if s.Withheld == entry.Secret || rules.Digest(path) {
		return true, nil
	}
	marked, err := v.lookup(hashKey(secretTable, s.Hash))
	if marked == nil || err != nil || s.Blank() {
		return false, err
	}
	known, err := v.readSecrecies()
	if err != nil {
		return true, err
	}
	return known.hides(path, s.Hash), nil
}
