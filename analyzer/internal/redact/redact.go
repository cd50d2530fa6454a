// Package redact hides the passwords, hashes and tokens in configuration, for
// display.
//
// A secret is known by its place in a file of fixed columns, by the name of the
// file or setting that holds it, or by its own shape. Each becomes [Placeholder],
// which tells nothing of the value or its length. Every other byte is kept, line
// ends included, so line n of the result is always line n of the input. Time is
// linear in the input.
//
// Recognition cannot find a secret under an innocent name, so it is only the
// second line of defence. The first is [Private], which hides every value of a
// file that other users may not read. Package changes decides which applies.
//
// Settings and prose that only mention a password are left alone, because a
// masked file can be neither piped nor patched. A stock file's example is masked:
// nothing tells it from a weak password that someone really chose.
package redact

import (
	"bytes"
	"math"
	"strings"
)

// Placeholder stands for every secret.
const Placeholder = "********"

// Mask returns content with its secrets hidden, and whether it had any. If not,
// the result is content itself. The path is the file's own on its machine, and
// only selects a format: nothing is read.
func Mask(path string, content []byte) (masked []byte, found bool) {
	s := scanFile(path, content, math.MaxInt)
	if !s.found() {
		return content, false
	}
	return s.result(), true
}

// Head returns the first n lines of what Mask would, without their newlines, or
// nil if they hold no secret. It takes no time over the later ones.
func Head(path string, content []byte, n int) [][]byte {
	s := scanFile(path, content, n)
	if !s.found() {
		return nil
	}
	lines := bytes.SplitN(s.result(), []byte("\n"), n+1)
	return lines[:min(n, len(lines))]
}

func scanFile(path string, content []byte, lines int) *scanner {
	text := string(content)
	s := &scanner{format: formatOf(path, text), output: output{text: text}}
	s.scan(lines)
	return s
}

// Text hides the secrets in a short text such as a command line or a link's
// target.
func Text(line string) string {
	s := scanner{format: format{syntax: command}, output: output{text: line}}
	s.scan(math.MaxInt)
	if !s.found() {
		return line
	}
	return string(s.result())
}

// An output is the masked copy of a text. It is not made until it would differ.
type output struct {
	text   string
	masked bytes.Buffer
	done   int // how much of text is accounted for in masked
}

// hide masks text[start:end]. Calls must be in order of position; what overlaps
// the last one extends its mask.
func (o *output) hide(start, end int) {
	if end <= max(start, o.done) || strings.Trim(o.text[start:end], "*") == "" {
		return
	}
	if !o.found() {
		o.masked.Grow(len(o.text) + len(Placeholder))
	}
	if start > o.done || !o.found() {
		o.masked.WriteString(o.text[o.done:start])
		o.masked.WriteString(Placeholder)
	}
	o.done = end
}

func (o *output) found() bool { return o.done > 0 }

func (o *output) result() []byte { return append(o.masked.Bytes(), o.text[o.done:]...) }
