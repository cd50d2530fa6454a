package scope

import "slices"

// A Tier says how much a change to a path matters: 1 boot, 2 access, 3 network, 4 the rest.
type Tier uint8

// Tiers lists every tier, the most important first.
var Tiers = []Tier{1, 2, 3, defaultTier}

// Name says what a change in the tier can break.
func (t Tier) Name() string {
	return [...]string{"other", "boot", "access", "network", "other"}[min(t, defaultTier)]
}

// defaultTier is that of a path which no tier rule matches.
const defaultTier Tier = 4

// Tier returns the tier of path.
func (s *Scope) Tier(path string) Tier {
	if m := s.tier(path); m.rule != nil {
		return Tier(m.rule.Tier)
	}
	return defaultTier
}

// Digest reports whether a file at path is fingerprint-only whatever it holds, inside a root or not.
func (s *Scope) Digest(path string) bool { return s.digest(path).rule != nil }

// Pinned reports whether path is restored only when named or missing, as suits a file that mirrors
// other state.
func (s *Scope) Pinned(path string) bool { return s.pinned(path).rule != nil }

// Local reports whether path belongs to this machine alone, as all do that Digest or Pinned report.
func (s *Scope) Local(path string) bool { return s.local(path).rule != nil }

func (s *Scope) tier(path string) match {
	return s.first(&s.override.Tier, &defaults.Tier, path)
}

// digest also tries path's ancestors. A directory has no content of its own to withhold, so whoever
// names one means the files in it, and to take the rule more narrowly would store their secrets.
func (s *Scope) digest(path string) match {
	for step := range upwards(path) {
		if m := s.first(&s.override.Digest, &defaults.Digest, step); m.rule != nil {
			return m
		}
	}
	if _, named := slices.BinarySearch(s.keyFiles, path); named {
		return match{&keyFileRule, BuiltIn}
	}
	return match{}
}

func (s *Scope) pinned(path string) match {
	return s.first(&s.override.Pinned, &defaults.Pinned, path)
}

func (s *Scope) local(path string) match {
	if m := s.first(&s.override.Local, &defaults.Local, path); m.rule != nil {
		return m
	}
	if m := s.pinned(path); m.rule != nil {
		return m
	}
	return s.digest(path)
}
