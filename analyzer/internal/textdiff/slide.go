package textdiff

// slide moves each run of changed lines in s to where it reads best, without
// altering what the diff does or its size.
//
// A run can move down a line when its first line equals the one after it, and
// up likewise. Runs that can meet are joined. A run then rests opposite a change
// in other if it can, to read as a replacement, and otherwise as low as it goes,
// so that an added stanza starts with its own first line.
func slide(s, other sequence) {
	r := run{sequence: s, other: other.changed}
	for r.findNext() {
		opposite := -1
		for size := 0; size != r.end-r.start; {
			size = r.end - r.start
			for r.up() {
			}
			opposite = -1
			for moved := true; moved; moved = r.down() {
				if r.facesChange() {
					opposite = r.end
				}
			}
		}
		for opposite >= 0 && r.end > opposite {
			r.up()
		}
	}
}

// A run is the changed lines from start to end of a sequence.
type run struct {
	sequence
	start, end int

	other   []bool
	partner int // the line of other that is paired with line end, or its length
}

func (r *run) findNext() bool {
	r.skipOtherChanges()
	for r.end < r.len() && !r.changed[r.end] {
		r.end++
		r.partner++
		r.skipOtherChanges()
	}
	r.start = r.end
	r.joinBelow()
	return r.start < r.end
}

func (r *run) up() bool {
	if r.start == 0 || r.symbols[r.start-1] != r.symbols[r.end-1] {
		return false
	}
	r.start, r.end = r.start-1, r.end-1
	r.changed[r.start], r.changed[r.end] = true, false
	for r.start > 0 && r.changed[r.start-1] {
		r.start--
	}
	r.partner--
	for r.other[r.partner] {
		r.partner--
	}
	return true
}

func (r *run) down() bool {
	if r.end == r.len() || r.symbols[r.start] != r.symbols[r.end] {
		return false
	}
	r.changed[r.start], r.changed[r.end] = false, true
	r.start++
	r.joinBelow()
	r.partner++
	r.skipOtherChanges()
	return true
}

func (r *run) joinBelow() {
	for r.end < r.len() && r.changed[r.end] {
		r.end++
	}
}

func (r *run) skipOtherChanges() {
	for r.partner < len(r.other) && r.other[r.partner] {
		r.partner++
	}
}

func (r *run) facesChange() bool { return r.partner > 0 && r.other[r.partner-1] }
