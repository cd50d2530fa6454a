package textdiff

// align solves r, whose symbols are all below symbols.
//
// Matching around unique lines and longest blocks follows the structure of a
// file, so it reads best, but a moved line or repetitive text can mislead it
// badly. Unless its result is provably shortest, a search for the shortest gets
// a try, and wins only by being shorter.
func align(r region, symbols int) {
	r = r.trim()
	if r.oneSided() {
		r.changeAll()
		return
	}
	census := takeCensus(r, symbols)
	shared := region{census.shared(r.a), census.shared(r.b)}

	anchors := findAnchors(shared, census)
	if len(anchors) == 0 && blockCost(shared) > blockBudget {
		newSearch(shared.lines()).solve(shared)
	} else {
		solveAround(shared, anchors)
		if changes := shared.changes(); changes > census.surplus() {
			rival := region{shared.a.unsolved(), shared.b.unsolved()}
			newSearch(rival.lines()).solve(rival)
			if rival.changes() < changes {
				shared = rival
			}
		}
	}

	census.merge(r.a, shared.a)
	census.merge(r.b, shared.b)
}

// solveAround keeps the anchors and solves the gaps between them.
func solveAround(r region, anchors []point) {
	search := newSearch(r.lines())
	budget := blockBudget
	var from point
	for _, to := range append(anchors, r.end()) {
		if to != from {
			gap := r.between(from, to).trim()
			if cost := blockCost(gap); gap.oneSided() || cost > budget {
				search.solve(gap)
			} else {
				budget -= cost
				solveByBlocks(gap)
			}
		}
		from = point{to.x + 1, to.y + 1}
	}
}

func (s sequence) unsolved() sequence {
	return sequence{s.symbols, make([]bool, s.len())}
}

// A census counts, by symbol, the lines on each side of a region.
type census []tally

type tally struct{ a, b int32 }

func (t tally) shared() bool { return t.a > 0 && t.b > 0 }

func takeCensus(r region, symbols int) census {
	c := make(census, symbols)
	for _, s := range r.a.symbols {
		c[s].a++
	}
	for _, s := range r.b.symbols {
		c[s].b++
	}
	return c
}

// shared returns a copy of s without the lines that the other side lacks. Those
// are changed in any diff, and they are usually most of what did change.
func (c census) shared(s sequence) sequence {
	kept := make([]symbol, 0, s.len())
	for _, sym := range s.symbols {
		if c[sym].shared() {
			kept = append(kept, sym)
		}
	}
	return sequence{symbols: kept}.unsolved()
}

// merge gives s the verdicts reached on its shared lines, and changes the rest.
func (c census) merge(s, shared sequence) {
	next := 0
	for i, sym := range s.symbols {
		if c[sym].shared() {
			s.changed[i] = shared.changed[next]
			next++
		} else {
			s.changed[i] = true
		}
	}
}

// surplus returns how many shared lines have no partner, which is the fewest
// that any diff can change.
func (c census) surplus() int {
	n := 0
	for _, t := range c {
		if t.shared() {
			n += int(max(t.a-t.b, t.b-t.a))
		}
	}
	return n
}
