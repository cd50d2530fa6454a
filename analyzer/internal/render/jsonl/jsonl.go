// Package jsonl prints results for scripts, as one JSON object a line.
//
// Its types are the documented interface: a field may be added, but none is renamed or
// taken away. No hash of content is ever printed.
package jsonl

import (
	"encoding/json"
	"strings"
	"time"
	"unicode/utf8"

	"smartconfig/analyzer/internal/changes"
	"smartconfig/analyzer/internal/render"
	"smartconfig/analyzer/internal/term"
	"smartconfig/shared/entry"
)

// Printer implements render.Printer.
type Printer struct{ *render.Console }

// New returns a printer that writes to a console's output.
func New(console *render.Console) *Printer { return &Printer{console} }

// emit prints one of this package's structs as a line. A write error is kept by the output.
func emit[Object any](p *Printer, object Object) {
	encoder := json.NewEncoder(p.Out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(object)
}

// pathJSON names a path. JSON strings are Unicode, so other bytes also come in base64.
type pathJSON struct {
	Path       string `json:"path"`
	PathBase64 []byte `json:"path_base64,omitempty"`
}

func newPath(path string) pathJSON { return pathJSON{path, unlessUTF8(path)} }

func unlessUTF8(text string) []byte {
	if utf8.ValidString(text) {
		return nil
	}
	return []byte(text)
}

// timestamp returns "" for the zero time, so that its field is left out.
func timestamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}

// setName returns "" for no set, so that its field is left out.
func setName(set entry.SetID) string {
	if set == 0 {
		return ""
	}
	return set.String()
}

// diffJSON is a diff as it would be printed into a pipe.
type diffJSON struct {
	Diff       string `json:"diff,omitempty"`
	DiffBase64 []byte `json:"diff_base64,omitempty"`
}

func newDiff(diff *changes.Diff) diffJSON {
	var text strings.Builder
	plain := term.Plain(&text)
	render.WriteDiff(plain, diff)
	plain.Flush()
	return diffJSON{text.String(), unlessUTF8(text.String())}
}
