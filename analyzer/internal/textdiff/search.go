package textdiff

const (
	// maxEdits bounds the edits in one leg, whose trace is quadratic in them.
	maxEdits = 4000
	// searchBudget is the steps that a search may spend at will, and then again
	// spread evenly over its lines.
	searchBudget = 1 << 24
	// unreachable marks a diagonal with no path. It stays negative after a step.
	unreachable = -2
)

// A search looks for the fewest changes by Myers's O(ND) algorithm.
//
// It goes in legs. A leg that runs out of steps takes the path that got
// furthest and the next starts from there, so the result is shortest when one
// leg suffices and the work is bounded when it does not.
type search struct {
	reserve int // steps left for legs that need more than they earn
	rate    int // steps earned for each line passed

	// trace holds a row for each number of edits d. Cell i of the row is the
	// furthest x reached with i removals and d-i additions, so the first is 0.
	trace []int32
}

// newSearch returns a search for regions with so many lines in all.
func newSearch(lines int) *search {
	const minRate = 2
	return &search{reserve: searchBudget, rate: max(searchBudget/(lines+1), minRate)}
}

func (s *search) solve(r region) {
	for r = r.trim(); !r.oneSided(); r = r.trim() {
		edits, removals := s.explore(r)
		reached := s.retrace(r, edits, removals)
		r = r.between(reached, r.end())
	}
	r.changeAll()
}

// cells returns the size of a trace whose last row is for so many edits.
func cells(edits int) int { return (edits + 1) * (edits + 2) / 2 }

func (s *search) row(edits int) []int32 { return s.trace[cells(edits-1):cells(edits)] }

// explore fills the trace for one leg through r, whose first lines differ, and
// returns the cell that got furthest.
func (s *search) explore(r region) (edits, removals int) {
	a, b := r.a.symbols, r.b.symbols
	steps, passed := 0, 0
	for passed < r.lines() && edits < maxEdits && steps <= s.reserve+s.rate*passed {
		edits++
		if len(s.trace) < cells(edits) {
			grown := make([]int32, cells(min(2*edits, maxEdits)))
			copy(grown, s.trace)
			s.trace = grown
		}
		previous, row := s.row(edits-1), s.row(edits)

		// Among equals, prefer the cell nearest to the diagonal of r's end.
		ideal := (edits + len(a) - len(b)) / 2
		passed = 0
		for i := range row {
			x, _ := step(previous, i)
			y := x + edits - 2*i
			if x < 0 || x > len(a) || y > len(b) {
				row[i] = unreachable
				continue
			}
			run := commonRun(a[x:], b[y:])
			row[i] = int32(x + run)
			steps += run / runBlock
			reach := x + y + 2*run
			winsTie := reach == passed && i <= ideal
			if reach > passed || winsTie {
				passed = reach
				removals = i
			}
		}
		steps += len(row)
	}
	s.reserve = max(s.reserve-max(steps-s.rate*passed, 0), 0)
	return edits, removals
}

// step returns the furthest x that one edit from the previous row leads to in
// cell i of the next, and whether that edit is a removal.
func step(previous []int32, i int) (x int, removal bool) {
	byRemoval, byAddition := int32(unreachable), int32(unreachable)
	if i > 0 {
		byRemoval = previous[i-1] + 1
	}
	if i < len(previous) {
		byAddition = previous[i]
	}
	return int(max(byRemoval, byAddition)), byRemoval > byAddition
}

// retrace marks the edits on the path to a cell and returns where the path ends.
func (s *search) retrace(r region, edits, removals int) point {
	x := int(s.row(edits)[removals])
	reached := point{x, x + edits - 2*removals}
	for ; edits > 0; edits-- {
		if x, removal := step(s.row(edits-1), removals); removal {
			r.a.changed[x-1] = true
			removals--
		} else {
			r.b.changed[x+edits-2*removals-1] = true
		}
	}
	return reached
}
