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
	if e.written += int64(len(data)); e.written > MaxUnpacked && e.err == nil {
		e.err = fmt.Errorf("the configuration is over the limit of %s", byteSize(MaxUnpacked))
	} else if e.err == nil {
		_, e.err = e.out.Write(data)
	}
}

// line writes a word, a quoted string, and perhaps more.
func (e *encoder) line(word, quoted, rest string) {
	e.buffer = strconv.AppendQuote(append(append(e.buffer[:0], word...), ' '), quoted)
	if rest != "" {
		e.buffer = append(append(e.buffer, ' '), rest...)
	}
	if e.text += int64(len(e.buffer)) + 1; e.text > maxText && e.err == nil {
		e.err = errMuchText
	}
	e.write(append(e.buffer, '\n'))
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
	for _, owner := range slices.SortedFunc(maps.Keys(b.Names), func(x, y accounts.Owner) int {
		return cmp.Or(cmp.Compare(y.Class, x.Class), cmp.Compare(x.ID, y.ID))
	}) {
		e.line(string(owner.Class), b.Names[owner], strconv.FormatUint(uint64(owner.ID), 10))
	}
	type loaded struct {
		*Item
		content []byte
	}
	for items := b.Items; len(items) > 0 && e.err == nil; {
		const batchBytes = 1 << 20
		var batch []loaded
		for size := int64(0); len(items) > 0 && size < batchBytes; items = items[1:] {
			batch, size = append(batch, loaded{Item: &items[0]}), size+items[0].Size
		}
		e.err = cmp.Or(ctx.Err(), parallel.Each(batch, func(l *loaded) (err error) {
			if l.content, err = l.Content(); err == nil && !entry.WithinAny(l.Path, included) && l.Confidential(l.content) {
				*l.Item = stateless(l.Path, Secret)
			}
			return err
		}))
		for _, l := range batch {
			e.item(l.Item, l.content)
		}
	}
	return e.written, e.err
}

func (e *encoder) item(it *Item, content []byte) {
	if it.Kind == entry.Absent {
		e.line(string(it.Mark), it.Path, "")
		return
	}
	if e.line(string(it.Mark), it.Path, it.Text()); it.Kind == entry.File {
		e.write(content)
		e.write([]byte{'\n'})
	}
}
