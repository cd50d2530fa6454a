package piece

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"smartconfig/shared/entry"
)

// Body is what a piece says, as text:
//
//	fact "NAME" JSON     or, to drop it, nothing after the name's space
//	content SIZE         then that many bytes and a newline, for the next entry
//	id=...               an entry; see entry.AppendLine
type Body []byte

// Record is a fact, if it has a Fact's name, or else an entry.
type Record struct {
	Fact  string
	Value []byte

	Entry entry.Entry
	// Content is nil unless it came with the entry.
	Content []byte
}

// maxLine has room for the most attributes that a path may have, all escaped.
const maxLine = 2 << 20

// Full reports whether the body should take no more.
func (b Body) Full() bool { return len(b) >= FullBody }

// AddFact adds a fact, whose value is JSON on one line, or empty to drop it.
func (b *Body) AddFact(name string, value []byte) {
	*b = fmt.Appendf(*b, "fact %q %s\n", name, value)
}

// AddEntry adds an entry, with its content unless that is nil. This is the only
// way into a piece, and it leaves a fingerprint's hash behind.
func (b *Body) AddEntry(e entry.Entry, content []byte) {
	if e.Kind == entry.Fingerprint {
		e.Xattrs = slices.DeleteFunc(slices.Clone(e.Xattrs), func(x entry.Xattr) bool { return reveals(x, e.Hash) })
	}
	if e.Kind != entry.File {
		e.Hash, content = entry.Hash{}, nil
	}
	if content != nil {
		*b = append(append(fmt.Appendf(*b, "content %d\n", len(content)), content...), '\n')
	}
	*b = append(e.AppendLine(*b), '\n')
}

// reveals reports whether an attribute has a file's hash: the kernel's own, by
// whichever algorithm, or one that a tool such as cshatag keeps there.
func reveals(x entry.Xattr, hash entry.Hash) bool {
	return x.Name == "security.ima" || strings.Contains(x.Value, string(hash[:])) || strings.Contains(strings.ToLower(x.Value), hex.EncodeToString(hash[:]))
}

var errMalformed = errors.New("its body is malformed")

// Records yields what the body says. Values and content are part of the body.
func (b Body) Records() iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		for len(b) > 0 {
			if record, err := b.next(); !yield(record, err) || err != nil {
				return
			}
		}
	}
}

func (b *Body) next() (r Record, err error) {
	line := b.line()
	if rest, ok := strings.CutPrefix(line, "fact "); ok {
		literal, _ := strconv.QuotedPrefix(rest)
		r.Fact, _ = strconv.Unquote(literal)
		if r.Fact == "" {
			return r, errMalformed
		}
		r.Value = []byte(strings.TrimPrefix(rest[len(literal):], " "))
		return r, nil
	}
	if digits, ok := strings.CutPrefix(line, "content "); ok {
		size, err := strconv.Atoi(digits)
		if err != nil || size < 0 || size >= len(*b) {
			return r, errMalformed
		}
		r.Content, *b = (*b)[:size], (*b)[size+1:]
		line = b.line()
	}
	r.Entry, err = entry.ParseLine(line)
	return r, err
}

// line takes the next line. One that is too long or has no end is empty.
func (b *Body) line() string {
	line, rest, ended := bytes.Cut(*b, []byte("\n"))
	*b = rest
	if !ended || len(line) > maxLine {
		return ""
	}
	return string(line)
}
