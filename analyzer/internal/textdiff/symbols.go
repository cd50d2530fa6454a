package textdiff

import (
	"bytes"
	"hash/maphash"
	"math/bits"
)

// A symbol stands for the bytes of a line.
type symbol int32

// novel stands for every line that only the new version has. These match
// nothing, so there is no need to tell them apart.
const novel symbol = 0

// symbolize returns the lines of both versions as symbols below count.
func symbolize(before, after []byte) (a, b []symbol, count int) {
	a, b = make([]symbol, countLines(before)), make([]symbol, countLines(after))
	table := newSymbolTable(before, len(a))
	table.translate(a, before, true)
	table.translate(b, after, false)
	return a, b, len(table.lines)
}

// A symbolTable is a hash table of the old version's distinct lines. Unlike a
// map it holds no pointers and copies no keys, and filling it is most of the
// work in comparing large files.
type symbolTable struct {
	content []byte
	lines   []extent // by symbol
	slots   []slot   // open addressing; never more than half full
	seed    maphash.Seed
}

type extent struct{ start, end int }

type slot struct {
	hash   uint32
	symbol symbol // novel in an empty slot
}

func newSymbolTable(content []byte, lines int) *symbolTable {
	// Few distinct lines are shorter than four bytes, so a file with more lines
	// than that allows for is repetitive, and can start small.
	if lines > len(content)/4 {
		lines = 0
	}
	return &symbolTable{
		content: content,
		lines:   make([]extent, 1, lines+1),
		slots:   make([]slot, 2<<bits.Len(uint(lines+1))),
		seed:    maphash.MakeSeed(),
	}
}

// translate fills out with the symbols of content's lines. With learn, content
// is the table's own, and unknown lines get new symbols.
func (t *symbolTable) translate(out []symbol, content []byte, learn bool) {
	start, last := 0, novel
	for i := range out {
		end := lineEnd(content, start)
		line := content[start:end]
		switch {
		// Most lines repeat the last or follow it as they did before.
		case t.is(last, line):
		case t.is(last+1, line):
			last++
		default:
			hash := uint32(maphash.Bytes(t.seed, line))
			s := t.find(hash, line)
			last = s.symbol
			if last == novel && learn {
				last = t.add(s, hash, extent{start, end})
			}
		}
		out[i] = last
		start = end
	}
}

func (t *symbolTable) is(s symbol, line []byte) bool {
	return int(s) < len(t.lines) && bytes.Equal(t.content[t.lines[s].start:t.lines[s].end], line)
}

// find returns the slot that holds line, or the empty one where it belongs.
func (t *symbolTable) find(hash uint32, line []byte) *slot {
	for i := hash; ; i++ {
		s := &t.slots[i&uint32(len(t.slots)-1)]
		if s.symbol == novel {
			return s
		}
		if s.hash == hash && t.is(s.symbol, line) {
			return s
		}
	}
}

func (t *symbolTable) add(empty *slot, hash uint32, line extent) symbol {
	added := symbol(len(t.lines))
	*empty = slot{hash, added}
	t.lines = append(t.lines, line)
	if 2*len(t.lines) > len(t.slots) {
		full := t.slots
		t.slots = make([]slot, 4*len(full))
		for _, s := range full {
			if s.symbol != novel {
				*t.find(s.hash, nil) = s
			}
		}
	}
	return added
}
