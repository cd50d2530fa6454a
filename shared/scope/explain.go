package scope

// An Explanation says how a path is recorded, and by which rules. A nil rule means that none matched.
type Explanation struct {
	Covered bool
	Root    Root // the zero Root for a path outside every root

	// Admission is the include or exclude that decided Covered. If it excludes a directory above
	// the path, ExcludedAncestor is that directory.
	Admission        *Rule
	ExcludedAncestor string

	Tier     Tier
	TierRule *Rule

	// Each of these is set exactly when the method of its name reports true.
	Digest, Pinned, Local *Rule
}

// A Rule is a rule as it is shown to a person.
type Rule struct {
	Text   string // as written, so it may hold any bytes
	Source Source
	Line   int // 0 for a built-in rule
}

// Explain returns what the other methods say of path, with their reasons.
func (s *Scope) Explain(path string, isDir bool) Explanation {
	e := Explanation{
		Tier:     s.Tier(path),
		TierRule: s.tier(path).shown(),
		Digest:   s.digest(path).shown(),
		Pinned:   s.pinned(path).shown(),
		Local:    s.local(path).shown(),
	}
	root, ok := s.RootOf(path)
	if !ok {
		return e
	}
	excluded := s.outermostExcluded(root, path, isDir)
	e.Root = root
	e.Covered = excluded == ""
	if e.Covered || excluded == path {
		e.Admission = s.admission(path, isDir).shown()
	} else {
		e.Admission = s.admission(excluded, true).shown()
		e.ExcludedAncestor = excluded
	}
	return e
}

func (m match) shown() *Rule {
	if m.rule == nil {
		return nil
	}
	return &Rule{Text: m.rule.Text, Source: m.source, Line: m.rule.Line}
}
