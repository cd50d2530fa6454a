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
	var contents [2][]byte
	for i, side := range []version{before, after} {
		content, withheld, err := d.content(path, side)
		if err != nil {
			return nil, err
		} else if withheld != "" {
			diff.noteContent(withheld)
			return diff, nil
		}
		contents[i] = content
	}
	if textdiff.Binary(contents[0]) || textdiff.Binary(contents[1]) {
		diff.noteContent(fmt.Sprintf("binary, %d -> %d bytes", before.Size, after.Size))
		return diff, nil
	}
	// On a large file, masking takes as long as comparing.
	var masking parallel.Group
	for i, side := range []version{before, after} {
		if !d.reveal {
			masking.Go(func() {
				if masked, found := redact.Mask(cmp.Or(side.Path, path), contents[i]); found {
					diff.masked[i] = bytes.Split(masked, []byte("\n"))
				}
			})
		}
	}
	diff.hunks = textdiff.Compare(contents[0], contents[1])
	masking.Wait()
	return diff, nil
}

func (diff *difference) noteContent(why string) {
	if diff.before.Kind.Regular() && diff.after.Kind.Regular() {
		diff.notes = append(diff.notes, "content differs ("+why+")")
	} else {
		diff.notes = append(diff.notes, "content not shown ("+why+")")
	}
}

// content returns a side's bytes, or why they cannot be shown.
func (d differ) content(path string, side version) (content []byte, withheld string, err error) {
	if !side.Kind.Regular() {
		return nil, "", nil
	}
	secret, err := d.view.Secret(cmp.Or(side.Path, path), side.State)
	switch {
	case err != nil:
		return nil, "", err
	case secret:
		return nil, "fingerprint-only", nil
	case side.Kind == entry.Fingerprint:
		return nil, "fingerprint-only: " + string(side.Withheld), nil
	case side.ID == 0:
		return side.content, "", nil
	}
	if content, err = d.view.Content(side.Entry); errors.Is(err, store.ErrNotKept) {
		return nil, store.ErrNotKept.Error(), nil
	}
	return content, "", err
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
	var quoted strings.Builder
	for _, b := range []byte(name) {
		if b < ' ' || b > '~' || b == '"' || b == '\\' {
			fmt.Fprintf(&quoted, `\%03o`, b)
		} else {
			quoted.WriteByte(b)
		}
	}
	return `"` + quoted.String() + `"`
}

func (diff *difference) json() (diffJSON, error) {
	var text strings.Builder
	plain := newPlainOutput(&text)
	err := errors.Join(diff.print(plain), plain.Flush())
	return diffJSON{text.String(), unlessUTF8(text.String())}, err
}
