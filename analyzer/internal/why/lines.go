package why

import (
	"bytes"
	"slices"
	"strings"

	"smartconfig/analyzer/internal/textdiff"
)

// line is one line of a file, whose id follows it from version to version. That is
// what lets an old edit be taken back from under later ones.
type line struct {
	id   int
	text string // with its newline
}

// words is the same for two lines that differ only in their spacing.
func (l line) words() string { return strings.Join(strings.Fields(l.text), " ") }

func (l line) firstWord() string {
	word, _, _ := strings.Cut(l.words(), " ")
	return word
}

// none is the index of a line in a version that lacks it.
const none = -1

// lineEdit replaces, removes or adds one line. It has the line's index in each version.
type lineEdit struct{ from, to int }

// rewrite is how one version of a text became another.
type rewrite struct {
	from, to []line
	edits    []lineEdit
}

// numberer gives out the ids of one file's lines.
type numberer struct{ last int }

func (n *numberer) number(content []byte) []line {
	var lines []line
	for text := range strings.Lines(string(content)) {
		n.last++
		lines = append(lines, line{n.last, text})
	}
	return lines
}

// rewrite compares a version with the next. A line keeps its id if it stays, moves,
// is spaced otherwise, or comes back from among the lost ones, as when a file is made anew.
func (n *numberer) rewrite(from []line, content []byte, lost []line) rewrite {
	r := rewrite{from: from, to: n.number(content)}
	lost = slices.Clone(lost)
	gone := make([]bool, len(from))
	fresh := make([]bool, len(r.to))
	for _, hunk := range textdiff.Compare(join(from), content) {
		var removed, added []int
		for l := range hunk.Lines() {
			switch l.Op {
			case textdiff.Removed:
				removed = append(removed, l.Old)
				gone[l.Old] = true
				lost = append(lost, from[l.Old])
			case textdiff.Added:
				added = append(added, l.New)
				fresh[l.New] = true
			default:
				r.pair(removed, added)
				removed, added = nil, nil
			}
		}
		r.pair(removed, added)
	}
	lostIDs := map[string][]int{}
	for _, l := range lost {
		lostIDs[l.words()] = append(lostIDs[l.words()], l.id)
	}
	old := 0
	for i := range r.to {
		l := &r.to[i]
		if !fresh[i] {
			old += slices.Index(gone[old:], false)
			*l = from[old]
			old++
		} else if ids := lostIDs[l.words()]; len(ids) > 0 {
			l.id = ids[0]
			lostIDs[l.words()] = ids[1:]
		}
	}
	return r
}

// pair adds the edits of one run of changed lines. A line is taken to replace the
// one that starts with the same word or, if as many came as went, the one in its place.
func (r *rewrite) pair(removed, added []int) {
	byWord := map[string][]int{}
	for _, from := range removed {
		word := r.from[from].firstWord()
		byWord[word] = append(byWord[word], from)
	}
	paired := map[int]bool{}
	var unpaired []int
	for _, to := range added {
		word := r.to[to].firstWord()
		if len(byWord[word]) == 0 {
			unpaired = append(unpaired, to)
			continue
		}
		from := byWord[word][0]
		byWord[word] = byWord[word][1:]
		paired[from] = true
		r.edits = append(r.edits, lineEdit{from, to})
	}
	removed = slices.DeleteFunc(removed, func(from int) bool { return paired[from] })
	if len(removed) == len(unpaired) {
		for i := range removed {
			r.edits = append(r.edits, lineEdit{removed[i], unpaired[i]})
		}
		return
	}
	for _, from := range removed {
		r.edits = append(r.edits, lineEdit{from, none})
	}
	for _, to := range unpaired {
		r.edits = append(r.edits, lineEdit{none, to})
	}
}

// reversed returns the rewrite that takes this one back.
func (r rewrite) reversed() rewrite {
	back := rewrite{from: r.to, to: r.from}
	for _, edit := range r.edits {
		back.edits = append(back.edits, lineEdit{edit.to, edit.from})
	}
	return back
}

// applyTo makes the edits in any version of the file. Where the line to be replaced
// is not there, its replacement is left out too, unless regardless is set.
func (r rewrite) applyTo(lines []line, regardless bool) []line {
	// Places count from 1, so that 0 is both a line that is not there and the top of the file.
	place := make(map[int]int, len(lines))
	for i, l := range lines {
		place[l.id] = i + 1
	}
	dropped := map[int]bool{} // by place
	wanted := map[int]int{}   // by index in r.to, the place of the line that it replaces
	for _, edit := range r.edits {
		replaced := 0
		if edit.from != none {
			replaced = place[r.from[edit.from].id]
			dropped[replaced] = true
		}
		applies := regardless || edit.from == none || replaced > 0
		if edit.to != none && applies {
			wanted[edit.to] = replaced
		}
	}
	// A new line goes where the one that it replaces was, or else after the nearest above it that is there.
	below := map[int][]line{}
	anchor := 0
	for i, l := range r.to {
		replaced, isNew := wanted[i]
		switch {
		case isNew:
			anchor = max(anchor, replaced)
			below[anchor] = append(below[anchor], l)
		case place[l.id] > 0 && !dropped[place[l.id]]:
			anchor = place[l.id]
		}
	}
	result := below[0]
	for i, l := range lines {
		if !dropped[i+1] {
			result = append(result, l)
		}
		result = append(result, below[i+1]...)
	}
	return result
}

// join never returns nil. It ends a line that used to be the last, and had no newline.
func join(lines []line) []byte {
	content := []byte{}
	for i, l := range lines {
		if i > 0 && !bytes.HasSuffix(content, []byte("\n")) {
			content = append(content, '\n')
		}
		content = append(content, l.text...)
	}
	return content
}
