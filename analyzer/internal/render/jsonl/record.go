package jsonl

import (
	"slices"
	"time"

	"smartconfig/analyzer/internal/app"
	"smartconfig/analyzer/internal/history"
	"smartconfig/analyzer/internal/sets"
	"smartconfig/shared/entry"
	"smartconfig/shared/scope"
)

// Snapshot prints the entries that were written, and then those that were given its reason.
func (p *Printer) Snapshot(s app.Snapshot) {
	for _, change := range slices.Concat(s.Written, s.Explained) {
		p.Change(change)
	}
}

// IDs prints each id alone.
func (p *Printer) IDs(ids []entry.ID) {
	for _, id := range ids {
		emit(p, struct {
			ID entry.ID `json:"id"`
		}{id})
	}
}

// Tags prints each tag.
func (p *Printer) Tags(tags []history.Tag, _ entry.ID) {
	for _, tag := range tags {
		p.Tagged(tag)
	}
}

// Tagged prints a new tag.
func (p *Printer) Tagged(tag history.Tag) {
	emit(p, struct {
		Tag  string   `json:"tag"`
		ID   entry.ID `json:"id"`
		Time string   `json:"time"`
	}{tag.Name, tag.Point, timestamp(tag.Time)})
}

// Untagged prints a tag that was deleted.
func (p *Printer) Untagged(tag history.Tag) { p.Tagged(tag) }

// SetBegun says how long a set stays open.
func (p *Printer) SetBegun(expires time.Time) {
	emit(p, struct {
		Expires string `json:"expires"`
	}{timestamp(expires)})
}

// SetEnded prints a set that has been closed.
func (p *Printer) SetEnded(ended sets.Ended) {
	emit(p, struct {
		Set   string `json:"set,omitempty"`
		Paths int    `json:"paths"`
	}{setName(ended.Set), ended.Paths})
}

type treatmentJSON struct {
	pathJSON
	Recorded        bool       `json:"recorded"`
	FingerprintOnly string     `json:"fingerprint_only,omitempty"`
	Root            string     `json:"root,omitempty"`
	Tier            scope.Tier `json:"tier,omitempty"`
	Pinned          bool       `json:"pinned,omitempty"`
	Local           bool       `json:"local,omitempty"`
	Rules           []ruleJSON `json:"rules,omitempty"`
}

type ruleJSON struct {
	Text   string       `json:"rule"`
	Source scope.Source `json:"source"`
	Line   int          `json:"line,omitempty"`
}

// Treatment prints whether and how a path is recorded.
func (p *Printer) Treatment(t app.Treatment) {
	j := treatmentJSON{
		pathJSON: newPath(t.Path), Recorded: t.Recorded, FingerprintOnly: t.FingerprintOnly,
		Root: t.Root, Tier: t.Tier, Pinned: t.Pinned, Local: t.Local,
	}
	for _, rule := range t.Rules {
		j.Rules = append(j.Rules, ruleJSON(rule))
	}
	emit(p, j)
}
