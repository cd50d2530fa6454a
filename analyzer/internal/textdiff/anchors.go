package textdiff

import "slices"

// findAnchors returns the longest chain of lines that occur once on each side
// of r, and in the same order on both.
func findAnchors(r region, c census) []point {
	inB := make([]int32, len(c))
	unique := 0
	for y, s := range r.b.symbols {
		if c[s] == (tally{1, 1}) {
			inB[s] = int32(y)
			unique++
		}
	}

	// Patience sorting: of the chains of n+1 lines so far, the one that ends
	// earliest in b ends there at endY[n], and is links[last[n]].
	type link struct{ x, y, previous int32 }
	links := make([]link, 0, unique)
	endY, last := make([]int32, unique), make([]int32, unique)
	longest := 0
	for x, s := range r.a.symbols {
		if c[s] != (tally{1, 1}) {
			continue
		}
		y := inB[s]
		n := longest
		if n > 0 && y < endY[n-1] {
			n, _ = slices.BinarySearch(endY[:n], y)
		}
		endY[n] = y
		last[n] = int32(len(links))
		links = append(links, link{int32(x), y, last[max(n-1, 0)]})
		longest = max(longest, n+1)
	}
	if longest == 0 {
		return nil
	}

	anchors := make([]point, longest, longest+1) // the caller appends r's end
	l := links[last[longest-1]]
	for n := longest - 1; n >= 0; n-- {
		anchors[n] = point{int(l.x), int(l.y)}
		l = links[l.previous]
	}
	return anchors
}
