package search

import "slices"

// mostTrials bounds one call of fewest.
const mostTrials = 150

// fewest is delta debugging (Zeller and Hildebrandt, 2002). Given items that
// suffice, it returns some that do and of which none can be spared, or, if its
// trials run out, the fewest that it has come to.
func fewest[Item any](items []Item, suffice func([]Item) bool) []Item {
	trials := 0
	try := func(some []Item) bool {
		trials++
		return trials <= mostTrials && suffice(some)
	}
	for pieces := 2; len(items) > 1 && trials < mostTrials; {
		size := (len(items) + pieces - 1) / pieces
		chunks := slices.Collect(slices.Chunk(items, size))
		if i := slices.IndexFunc(chunks, try); i >= 0 {
			items = chunks[i]
			pieces = 2
			continue
		}
		if rest := withoutOne(chunks, try); rest != nil {
			items = rest
			pieces = max(pieces-1, 2)
			continue
		}
		if size == 1 {
			break
		}
		pieces *= 2
	}
	return items
}

// withoutOne returns all but one of the chunks, if that suffices, and else nil.
func withoutOne[Item any](chunks [][]Item, suffice func([]Item) bool) []Item {
	if len(chunks) <= 2 {
		return nil // Each has been tried alone.
	}
	for i := range chunks {
		rest := slices.Concat(slices.Delete(slices.Clone(chunks), i, i+1)...)
		if suffice(rest) {
			return rest
		}
	}
	return nil
}
