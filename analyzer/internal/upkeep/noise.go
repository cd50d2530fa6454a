package upkeep

import "container/heap"

// noise is what one path could still give up.
type noise struct {
	bytes int64
	// content and entry are the path's oldest versions that may yet have either to give.
	content, entry int32
}

// noisiest is a heap with the most bytes on top.
type noisiest []noise

func (n noisiest) Len() int           { return len(n) }
func (n noisiest) Less(i, j int) bool { return n[i].bytes > n[j].bytes }
func (n noisiest) Swap(i, j int)      { n[i], n[j] = n[j], n[i] }
func (n *noisiest) Push(any)          { panic("paths are only ever removed") }

func (n *noisiest) Pop() any {
	*n = (*n)[:len(*n)-1]
	return nil
}

// shrink lets versions of some paths go until the ledger fits a size, or nothing more may go.
// It always takes from the path whose old versions weigh most, so a quiet path
// loses nothing until every noisier one is down to its level. A path gives up
// all its old content, oldest first, before any of its entries.
func (l *ledger) shrink(trails []trail, size int64) {
	paths := make(noisiest, len(trails))
	for i, t := range trails {
		paths[i] = noise{content: t.oldest, entry: t.oldest}
		for j := t.oldest; j != none; j = l.versions[j].next {
			v := &l.versions[j]
			if l.contentCanGo(v) {
				paths[i].bytes += int64(l.shares[v.object])
			}
			if l.entryCanGo(v) {
				paths[i].bytes += int64(v.cost)
			}
		}
	}
	heap.Init(&paths)
	for l.size() > size && len(paths) > 0 {
		top := &paths[0]
		if v := l.advance(&top.content, l.contentCanGo); v != nil {
			top.bytes -= int64(l.shares[v.object])
			l.dropContent(v)
		} else if v := l.advance(&top.entry, l.entryCanGo); v != nil {
			top.bytes -= int64(v.cost)
			l.drop(v)
		} else {
			heap.Pop(&paths)
			continue
		}
		heap.Fix(&paths, 0)
	}
}

// advance moves a cursor along its path to the next version that is wanted, if any.
func (l *ledger) advance(cursor *int32, wanted func(*version) bool) *version {
	for ; *cursor != none; *cursor = l.versions[*cursor].next {
		if v := &l.versions[*cursor]; wanted(v) {
			return v
		}
	}
	return nil
}
