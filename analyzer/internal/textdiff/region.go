package textdiff

// A sequence is a stretch of one version's lines, and the verdict on each.
type sequence struct {
	symbols []symbol
	changed []bool
}

func (s sequence) len() int { return len(s.symbols) }

func (s sequence) slice(start, end int) sequence {
	return sequence{s.symbols[start:end], s.changed[start:end]}
}

func (s sequence) changeAll() {
	for i := range s.changed {
		s.changed[i] = true
	}
}

// A region is a stretch of the old version, a, and the stretch of the new one,
// b, that took its place. Its lines start out unchanged. To solve it is to mark
// lines as changed until those left are the same on both sides.
type region struct{ a, b sequence }

// A point lies between lines: x of them precede it in a, and y in b.
type point struct{ x, y int }

func (r region) end() point { return point{r.a.len(), r.b.len()} }

func (r region) between(from, to point) region {
	return region{r.a.slice(from.x, to.x), r.b.slice(from.y, to.y)}
}

func (r region) lines() int { return r.a.len() + r.b.len() }

func (r region) changes() int { return countChanged(r.a.changed) + countChanged(r.b.changed) }

// oneSided reports whether there is nothing in r to match.
func (r region) oneSided() bool { return r.a.len() == 0 || r.b.len() == 0 }

func (r region) changeAll() {
	r.a.changeAll()
	r.b.changeAll()
}

// trim returns r without its common head and tail.
func (r region) trim() region {
	head := commonRun(r.a.symbols, r.b.symbols)
	end := r.end()
	for end.x > head && end.y > head && r.a.symbols[end.x-1] == r.b.symbols[end.y-1] {
		end = point{end.x - 1, end.y - 1}
	}
	return r.between(point{head, head}, end)
}

// runBlock is how many symbols commonRun compares at once in a long run.
const runBlock = 32

// commonRun returns the length of the common prefix of a and b.
func commonRun(a, b []symbol) int {
	n := min(len(a), len(b))
	i := 0
	for i < n && a[i] == b[i] {
		i++
		if i == runBlock/4 {
			for i+runBlock <= n && *(*[runBlock]symbol)(a[i:]) == *(*[runBlock]symbol)(b[i:]) {
				i += runBlock
			}
		}
	}
	return i
}
