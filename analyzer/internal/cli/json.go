package cli

import (
	"time"
	"unicode/utf8"

	"smartconfig/analyzer/internal/changes"
	"smartconfig/shared/entry"
)

// pathJSON names a path. JSON strings are Unicode, so other bytes also come in base64.
type pathJSON struct {
	Path       string `json:"path"`
	PathBase64 []byte `json:"path_base64,omitempty"`
}

func newPathJSON(path string) pathJSON { return pathJSON{path, unlessUTF8(path)} }

func unlessUTF8(text string) []byte {
	if utf8.ValidString(text) {
		return nil
	}
	return []byte(text)
}

// entryJSON is an entry as scripts see it. It never has a hash.
type entryJSON struct {
	ID   entry.ID `json:"id"`
	Time string   `json:"time"`
	pathJSON
	Kind         string       `json:"kind"`
	Target       string       `json:"target,omitempty"`
	TargetBase64 []byte       `json:"target_base64,omitempty"`
	What         entry.What   `json:"what"`
	Also         entry.What   `json:"also,omitempty"`
	Note         entry.Note   `json:"note,omitempty"`
	Origin       entry.Origin `json:"origin"`
	Mode         string       `json:"mode,omitempty"`
	UID          *uint32      `json:"uid,omitempty"`
	GID          *uint32      `json:"gid,omitempty"`
	Size         *int64       `json:"size,omitempty"`
	Flags        string       `json:"flags,omitempty"`
	Withheld     entry.Reason `json:"withheld,omitempty"`
	Dropped      entry.Cause  `json:"dropped,omitempty"`
	Tier         uint8        `json:"tier"`
	Set          string       `json:"set"`
	By           authorJSON   `json:"by,omitzero"`
	Message      string       `json:"message,omitempty"`
	From         entry.ID     `json:"from,omitempty"`
	diffJSON
}

type authorJSON struct {
	User     string           `json:"user,omitempty"`
	Program  string           `json:"program,omitempty"`
	Terminal string           `json:"terminal,omitempty"`
	Package  entry.PackageRun `json:"package,omitempty"`
}

// diffJSON is a diff as it would be printed into a pipe.
type diffJSON struct {
	Diff       string `json:"diff,omitempty"`
	DiffBase64 []byte `json:"diff_base64,omitempty"`
}

func jsonTime(t time.Time) string { return t.UTC().Format(time.RFC3339) }

func newEntryJSON(e entry.Entry) entryJSON {
	target := changes.MaskedTarget(e.State)
	j := entryJSON{
		ID: e.ID, Time: jsonTime(e.Time), pathJSON: newPathJSON(e.Path), Kind: e.Kind.String(),
		Target: target, TargetBase64: unlessUTF8(target), What: e.What, Note: e.Note, Origin: e.Origin,
		Withheld: e.Withheld, Dropped: e.Dropped, Tier: e.Tier, Set: e.Set.String(), By: authorJSON(e.By), Message: e.Message, From: e.From,
	}
	if e.Kind != entry.Absent {
		j.Mode, j.UID, j.GID = e.Mode.String(), &e.UID, &e.GID
	}
	if e.Kind.Regular() {
		j.Size = &e.Size
	}
	if e.Flags != 0 {
		j.Flags = e.Flags.String()
	}
	return j
}

// gatedEntryJSON is newEntryJSON for a command that has --reveal.
func gatedEntryJSON(gate *changes.Gate, e entry.Entry) entryJSON {
	report := newEntryJSON(e)
	report.Target = gate.Target(e.State)
	report.TargetBase64 = unlessUTF8(report.Target)
	return report
}
