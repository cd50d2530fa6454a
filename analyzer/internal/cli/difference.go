package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"smartconfig/analyzer/internal/history"
	"smartconfig/analyzer/internal/redact"
	"smartconfig/analyzer/internal/textdiff"
	"smartconfig/shared/entry"
	"smartconfig/shared/parallel"
	"smartconfig/shared/printable"
	"smartconfig/shared/store"
)

// version is one side of a difference.
type version struct {
	// Entry has no ID if this is what the disk holds.
	entry.Entry
	// content is that of a file on the disk.
	content []byte
}

// differ compares versions of paths. No content is shown except through it or cat.
type differ struct {
	*session
	view   *store.View
	reveal bool
}

// difference is how one path differs between two versions.
type difference struct {
	path          string
	before, after version
	// notes say, a line each, whatever the hunks do not.
	notes []string
	hunks []textdiff.Hunk
	// masked holds each side's lines as they may be shown, if any differs from the real one.
	masked [2][][]byte
}

func (d differ) compare(path string, before, after version) (*difference, error) {
	diff := &difference{path: path, before: before, after: after, notes: d.metadataNotes(before.State, after.State)}
	if before.SameContent(after.State) || !before.Kind.Regular() && !after.Kind.Regular() {
		return diff, nil
	}
	contents, withheld, err := d.contents(path, [2]version{before, after})
	if err != nil {
		return nil, err
	} else if withheld != "" {
		diff.noteContent(withheld)
		return diff, nil
	}
	if textdiff.Binary(contents[0]) || textdiff.Binary(contents[1]) {
		diff.noteContent(fmt.Sprintf("binary, %d -> %d bytes", before.Size, after.Size))
		return diff, nil
	}
	diff.hunks = textdiff.Compare(contents[0], contents[1])
	if !d.reveal && len(diff.hunks) > 0 {
		diff.mask(contents)
	}
	return diff, nil
}

// mask finds the secrets of both sides, as far as the hunks go.
func (diff *difference) mask(contents [2][]byte) {
	last := diff.hunks[len(diff.hunks)-1]
	var masking parallel.Group
	masking.Go(func() { diff.masked[0] = redact.Head(cmp.Or(diff.before.Path, diff.path), contents[0], last.Old.End()) })
	diff.masked[1] = redact.Head(cmp.Or(diff.after.Path, diff.path), contents[1], last.New.End())
	masking.Wait()
}

func (diff *difference) noteContent(why string) {
	if diff.before.Kind.Regular() && diff.after.Kind.Regular() {
		diff.notes = append(diff.notes, "content differs ("+why+")")
	} else {
		diff.notes = append(diff.notes, "content not shown ("+why+")")
	}
}

// contents returns the bytes of both sides, or why they cannot be shown.
func (d differ) contents(path string, sides [2]version) (contents [2][]byte, withheld string, err error) {
	var stored []entry.Entry
	for _, side := range sides {
		if !side.Kind.Regular() {
			continue
		}
		switch secret, err := d.view.Secret(cmp.Or(side.Path, path), side.State); {
		case err != nil:
			return contents, "", err
		case secret:
			return contents, "fingerprint-only", nil
		case side.Kind == entry.Fingerprint:
			return contents, "fingerprint-only: " + string(side.Withheld), nil
		case side.ID != 0:
			stored = append(stored, side.Entry)
		}
	}
	read, err := d.view.Contents(stored...)
	if errors.Is(err, store.ErrNotKept) {
		return contents, store.ErrNotKept.Error(), nil
	} else if err != nil {
		return contents, "", err
	}
	for i, side := range sides {
		if side.Kind.Regular() && side.ID != 0 {
			contents[i], read = read[0], read[1:]
		} else if side.Kind.Regular() {
			contents[i] = side.content
		}
	}
	return contents, "", nil
}

// ofEntry returns how an entry differs from the one before it.
func (d differ) ofEntry(e entry.Entry) (*difference, error) {
	before, err := history.Previous(d.view, e)
	if errors.Is(err, store.ErrNotKept) {
		return &difference{path: e.Path, notes: []string{"the version before is " + store.ErrNotKept.Error()}}, nil
	} else if err != nil {
		return nil, err
	}
	return d.compare(e.Path, version{Entry: before}, version{Entry: e})
}

// shown returns a line's text as it may be displayed.
func (diff *difference) shown(line textdiff.Line) []byte {
	text := line.Text()
	for side, index := range []int{line.Old, line.New} {
		if lines := diff.masked[side]; lines != nil && index >= 0 && !bytes.Equal(lines[index], text) {
			return lines[index]
		}
	}
	return text
}

func (diff *difference) showsMasks() bool {
	return (diff.masked[0] != nil || diff.masked[1] != nil) && slices.ContainsFunc(diff.hunks, func(hunk textdiff.Hunk) bool {
		for line := range hunk.Lines() {
			if !bytes.Equal(diff.shown(line), line.Text()) {
				return true
			}
		}
		return false
	})
}

// print writes the difference for a person or for patch, which passes over the notes.
func (diff *difference) print(out *output) error {
	for _, note := range diff.notes {
		out.line("%s", out.paint(bold, printable.Line(diff.path+": "+note)))
	}
	if len(diff.hunks) == 0 {
		return out.failed()
	}
	out.line("%s", out.paint(bold, "--- "+diff.label("a", diff.before)))
	out.line("%s", out.paint(bold, "+++ "+diff.label("b", diff.after)))
	masks := diff.showsMasks()
	style := textdiff.Style{Header: func(dst []byte, hunk textdiff.Hunk) []byte {
		header := hunk.Header()
		if masks { // patch takes this for a malformed hunk, and so never writes a mask into a file
			header = strings.TrimSuffix(header, "@@") + "(masked; see --reveal) @@"
		}
		return append(dst, out.paint(cyan, header)...)
	}}
	if masks || out.terminal || out.colored {
		style.Line = func(dst []byte, line textdiff.Line) []byte {
			text := string(line.Op) + string(diff.shown(line))
			if out.terminal {
				text = printable.Text(text)
			}
			return append(dst, out.paint(opColor(line.Op), text)...)
		}
	}
	return textdiff.Write(out, diff.hunks, style)
}

func opColor(op textdiff.Op) color {
	switch op {
	case textdiff.Added:
		return green
	case textdiff.Removed:
		return red
	}
	return ""
}

// label names a side as patch reads it: in C's quotes if it has a space or worse.
func (diff *difference) label(prefix string, side version) string {
	if !side.Kind.Regular() {
		return "/dev/null"
	}
	name := prefix + cmp.Or(side.Path, diff.path)
	if printable.Line(name) == name && !strings.ContainsAny(name, ` "\`) {
		return name
	}
	return printable.Octal(name, '"')
}

func (diff *difference) json() (diffJSON, error) {
	var text strings.Builder
	plain := newPlainOutput(&text)
	err := errors.Join(diff.print(plain), plain.Flush())
	return diffJSON{text.String(), unlessUTF8(text.String())}, err
}
