package search

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
)

// part is one part of one change.
type part struct{ change, index int }

// fault is in force while all of its parts are, unless the change that mends it is too.
type fault struct {
	parts    []part
	mendedBy int // or -1
}

// model is a history whose test fails while any fault is in force.
type model struct {
	parts  []int
	faults []fault
	// installed is the change before which the test always fails, or len(parts).
	installed int
	runs      int
}

func newModel(random *rand.Rand, length int) *model {
	m := &model{installed: length}
	for range length {
		m.parts = append(m.parts, 1+random.IntN(12))
	}
	return m
}

func (m *model) partOf(random *rand.Rand, change int) part {
	return part{change, random.IntN(m.parts[change])}
}

func (m *model) Len() int             { return len(m.parts) }
func (m *model) Parts(change int) int { return m.parts[change] }

// MayMend gives no hint, so that the search must do without.
func (m *model) MayMend(Edit) []int { return nil }

func (m *model) Passes(s State) (bool, error) {
	m.runs++
	lacks := func(p part) bool {
		has := func(e Edit) bool { return e.Change == p.change && slices.Contains(e.Parts, p.index) }
		if p.change < s.Depth {
			return !slices.ContainsFunc(s.Redone, has)
		}
		return slices.ContainsFunc(s.Undone, has)
	}
	inForce := func(f fault) bool { return f.mendedBy < s.Depth && !slices.ContainsFunc(f.parts, lacks) }
	return s.Depth <= m.installed && !slices.ContainsFunc(m.faults, inForce), nil
}

func partsOf(edits ...Edit) (parts []part) {
	for _, edit := range edits {
		for _, index := range edit.Parts {
			parts = append(parts, part{edit.Change, index})
		}
	}
	return parts
}

func TestOneFaultAmongAThousandChangesIsFoundInTwelveRuns(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	m := newModel(random, 1000)
	for change := range m.parts {
		guilty := m.partOf(random, change)
		m.faults = []fault{{[]part{guilty}, -1}}
		result, _ := Run(m)
		if result.Verdict != Found || !slices.Equal(partsOf(result.Causes...), []part{guilty}) || result.Finding > 12 {
			t.Fatalf("%v: got %+v", guilty, result)
		}
	}
}

func TestExactlyTheStandingFaultsAreBlamed(t *testing.T) {
	for seed := range uint64(2000) {
		random := rand.New(rand.NewPCG(seed, 2))
		m := newModel(random, 12+random.IntN(300))
		changes := random.Perm(m.Len())
		var want []part
		for _, change := range changes[:1+random.IntN(3)] {
			want = append(want, m.partOf(random, change))
			m.faults = append(m.faults, fault{slices.Clone(want[len(want)-1:]), -1})
		}
		// These came and went: half-made edits, and faults that lasted.
		for _, change := range changes[3 : 3+random.IntN(4)] {
			if change > 0 {
				m.faults = append(m.faults, fault{[]part{m.partOf(random, change)}, max(change-1-random.IntN(2)*random.IntN(change), 0)})
			}
		}
		slices.SortFunc(want, func(a, b part) int { return b.change - a.change })
		result, _ := Run(m)
		if result.Verdict != Found || !slices.Equal(partsOf(result.Causes...), want) || result.Partner != nil {
			t.Fatalf("seed %d: faults %v gave %+v", seed, m.faults, result)
		}
	}
}

func TestTwoChangesThatOnlyBreakTogetherAreBothNamed(t *testing.T) {
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 3))
		m := newModel(random, 2+random.IntN(300))
		changes := slices.Sorted(slices.Values(random.Perm(m.Len())[:2]))
		want := []part{m.partOf(random, changes[0]), m.partOf(random, changes[1])}
		m.faults = []fault{{want, -1}}
		result, _ := Run(m)
		if result.Partner == nil || !slices.Equal(partsOf(append(result.Causes, *result.Partner)...), want) {
			t.Fatalf("seed %d: %v gave %+v", seed, want, result)
		}
	}
}

func TestHistoryMayBeginBeforeTheProgramWorked(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 4))
	m := newModel(random, 1000)
	m.installed = 400
	m.faults = []fault{{[]part{{300, 0}}, -1}}
	result, _ := Run(m)
	if !slices.Equal(partsOf(result.Causes...), []part{{300, 0}}) {
		t.Errorf("got %+v", result)
	}
}

// fickle is a history whose test pays no heed to the state.
type fickle struct {
	*model
	test func() (bool, error)
}

func (f fickle) Passes(State) (bool, error) { return f.test() }

func TestNothingIsBlamedForATestThatIgnoresTheConfig(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 5))
		m := newModel(random, random.IntN(200))
		for chance, allowed := range [][]Verdict{{NeverPassed}, {Random, NeverPassed, Passes}, {Random, NeverPassed, Passes}, {Passes}} {
			random := rand.New(rand.NewPCG(seed, uint64(chance)))
			result, _ := Run(fickle{m, func() (bool, error) { return random.IntN(3) < chance, nil }})
			if !slices.Contains(allowed, result.Verdict) || len(result.Causes) > 0 {
				t.Fatalf("seed %d: a test that passes %d times in 3 gave %+v", seed, chance, result)
			}
		}
	}
}

func TestFailureToRunTheTestEndsTheSearchWithNoResult(t *testing.T) {
	failure := errors.New("no view")
	for lasts := range 20 {
		m := newModel(rand.New(rand.NewPCG(6, 6)), 100)
		result, err := Run(fickle{m, func() (bool, error) {
			m.runs++
			if m.runs > lasts {
				return false, failure
			}
			return m.runs == 2, nil
		}})
		if !errors.Is(err, failure) || len(result.Causes) > 0 || m.runs != lasts+1 {
			t.Errorf("after %d runs: got %+v and %v, in %d runs", lasts, result, err, m.runs)
		}
	}
}
