package bundle

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"

	"smartconfig/shared/accounts"
	"smartconfig/shared/entry"
	"smartconfig/shared/parallel"
)

// The words that start a line of an export file, besides the marks and the classes of owners.
const (
	hostWord    = "host"
	releaseWord = "release"
	scopeWord   = "scope"
	unseenWord  = "unseen"
)

// encoder writes the body of an export file. Its first error sticks.
type encoder struct {
	out           io.Writer
	written, text int64
	err           error
	buffer        []byte
}

func (e *encoder) write(data []byte) {
	e.written += int64(len(data))
	if e.err != nil {
		return
	}
	if e.written > MaxUnpacked {
		e.err = fmt.Errorf("the configuration is over the limit of %s", byteSize(MaxUnpacked))
		return
	}
	_, e.err = e.out.Write(data)
}

// line writes a word, a quoted string, and perhaps more.
func (e *encoder) line(word, quoted, rest string) {
	e.buffer = append(e.buffer[:0], word...)
	e.buffer = append(e.buffer, ' ')
	e.buffer = strconv.AppendQuote(e.buffer, quoted)
	if rest != "" {
		e.buffer = append(e.buffer, ' ')
		e.buffer = append(e.buffer, rest...)
	}
	e.buffer = append(e.buffer, '\n')
	e.text += int64(len(e.buffer))
	if e.text > maxText {
		e.err = cmp.Or(e.err, errMuchText)
	}
	e.write(e.buffer)
}

// encode writes the bundle. Items that are confidential and are not within
// included are marked Secret, and lose their state.
func (b *Bundle) encode(ctx context.Context, out io.Writer, included []string) (unpacked int64, err error) {
	e := &encoder{out: out}
	e.line(hostWord, b.Host, b.Point.String())
	e.line(releaseWord, b.Release, "")
	e.line(scopeWord, joinScope(b.defaultID, b.override), "")
	for _, tree := range b.Unseen {
		e.line(unseenWord, tree, "")
	}
	usersFirst := func(x, y accounts.Owner) int { return cmp.Or(cmp.Compare(y.Class, x.Class), cmp.Compare(x.ID, y.ID)) }
	for _, owner := range slices.SortedFunc(maps.Keys(b.Names), usersFirst) {
		e.line(string(owner.Class), b.Names[owner], strconv.FormatUint(uint64(owner.ID), 10))
	}
	items := b.Items
	for len(items) > 0 && e.err == nil {
		batch := nextBatch(items)
		items = items[len(batch):]
		e.err = cmp.Or(ctx.Err(), parallel.Each(batch, func(l *loaded) error { return l.load(included) }))
		for _, l := range batch {
			e.item(l.Item, l.content)
		}
	}
	return e.written, e.err
}

// loaded is an item whose content is in memory, for as long as its batch is being written.
type loaded struct {
	*Item
	content []byte
}

// nextBatch returns as many of the first items as are to be in memory at once.
func nextBatch(items []Item) []loaded {
	const batchBytes = 1 << 20
	var batch []loaded
	var size int64
	for i := 0; i < len(items) && size < batchBytes; i++ {
		batch = append(batch, loaded{Item: &items[i]})
		size += items[i].Size
	}
	return batch
}

// load reads the item's content, and marks the item Secret if that must not leave.
func (l *loaded) load(included []string) error {
	content, err := l.Content()
	if err != nil {
		return err
	}
	l.content = content
	if !entry.WithinAny(l.Path, included) && l.Confidential(content) {
		*l.Item = stateless(l.Path, Secret)
	}
	return nil
}

func (e *encoder) item(it *Item, content []byte) {
	if it.Kind == entry.Absent {
		e.line(string(it.Mark), it.Path, "")
		return
	}
	e.line(string(it.Mark), it.Path, it.Text())
	if it.Kind == entry.File {
		e.write(content)
		e.write([]byte{'\n'})
	}
}
