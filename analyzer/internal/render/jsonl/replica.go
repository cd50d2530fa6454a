package jsonl

import (
	"smartconfig/analyzer/internal/app"
	"smartconfig/analyzer/internal/keys"
	"smartconfig/analyzer/internal/render"
	"smartconfig/analyzer/internal/replica"
	"smartconfig/shared/entry"
	"smartconfig/shared/printable"
)

type pushedJSON struct {
	Destination string       `json:"destination"`
	Host        string       `json:"host"`
	Lineage     string       `json:"lineage"`
	Head        string       `json:"head"`
	Signer      keys.Signer  `json:"signer"`
	Last        entry.ID     `json:"last"`
	Entries     int          `json:"entries"`
	Pieces      int          `json:"pieces"`
	Bytes       int64        `json:"bytes"`
	Encrypted   bool         `json:"encrypted"`
	Unchecked   bool         `json:"unchecked,omitempty"`
	Ahead       replica.Lead `json:"ahead,omitzero"`
	Pull        string       `json:"pull"`
}

// Pushed says what was pushed.
func (p *Printer) Pushed(r app.Pushed) {
	emit(p, pushedJSON{
		Destination: string(r.Destination), Host: r.Head.Host, Lineage: r.Head.Lineage, Head: r.Head.ID.String(),
		Signer: r.Signer, Last: r.Head.Last, Entries: r.Entries, Pieces: r.Pieces, Bytes: r.Bytes,
		Encrypted: r.Audience != "", Unchecked: r.Unchecked, Ahead: r.Ahead, Pull: render.PullCommand(r),
	})
}

// Policy prints nothing, since it is advice for a person.
func (*Printer) Policy(string) {}

type pulledJSON struct {
	Host    string   `json:"host"`
	Lineage string   `json:"lineage"`
	Head    string   `json:"head"`
	Last    entry.ID `json:"last"`
	Entries int      `json:"entries"`
	Pieces  int      `json:"pieces"`
	Pushed  string   `json:"pushed"`
	Behind  int      `json:"behind,omitempty"`
	pathJSON
}

// Pulled says what a pull has rebuilt.
func (p *Printer) Pulled(r replica.Pulled) {
	emit(p, pulledJSON{
		Host: r.Host, Lineage: r.Lineage, Head: r.Head.String(), Last: r.Last, Entries: r.Entries, Pieces: r.Pieces,
		Pushed: timestamp(r.Time), Behind: r.Behind, pathJSON: newPath(p.App.Machine.Home.Dir),
	})
}

type branchJSON struct {
	Host    string   `json:"host"`
	Lineage string   `json:"lineage"`
	Chain   string   `json:"chain"`
	Head    string   `json:"head"`
	Last    entry.ID `json:"last"`
	Pieces  uint64   `json:"pieces"`
	Pushed  string   `json:"pushed,omitempty"`
	// ClaimedSigner is not for pinning: whoever wrote the piece chose it.
	ClaimedSigner keys.Signer `json:"claimed_signer,omitzero"`
	Behind        int         `json:"behind,omitempty"`
	Replaced      bool        `json:"replaced,omitempty"`
	Fault         string      `json:"fault,omitempty"`
}

// Branches prints each history in a replica.
func (p *Printer) Branches(branches []replica.Branch) {
	for _, b := range branches {
		j := branchJSON{
			Host: b.Host, Lineage: b.Lineage, Chain: b.Dir(), Head: b.ID.String(), Last: b.Last, Pieces: b.Number,
			Pushed: timestamp(b.Time), ClaimedSigner: b.Signer, Behind: b.Behind, Replaced: b.Replaced,
		}
		if b.Fault != nil {
			j.Fault = printable.Line(b.Fault.Error())
		}
		emit(p, j)
	}
}

// Key prints a new key's public half, and the file with its secret one.
func (p *Printer) Key(path, recipient string) {
	emit(p, struct {
		Recipient string `json:"recipient"`
		pathJSON
	}{recipient, newPath(path)})
}

type destinationJSON struct {
	Destination string        `json:"destination"`
	Configured  bool          `json:"configured"`
	Host        string        `json:"host,omitempty"`
	Signer      keys.Signer   `json:"signer,omitzero"`
	State       replica.State `json:"state"`
	Last        entry.ID      `json:"last"`
	Pushed      string        `json:"pushed,omitempty"`
	Checked     string        `json:"checked,omitempty"`
	Behind      int           `json:"behind"`
	BehindSince string        `json:"behind_since,omitempty"`
	Ahead       replica.Lead  `json:"ahead,omitzero"`
	Unchecked   bool          `json:"unchecked,omitempty"`
	Failure     string        `json:"failure,omitempty"`
}

func newDestination(v replica.Verdict) destinationJSON {
	j := destinationJSON{
		Destination: string(v.Destination), Configured: v.Configured, Host: v.Head.Host, Signer: v.Signer, State: v.State,
		Last: v.Head.Last, Pushed: timestamp(v.Pushed), Checked: timestamp(v.LastWhole()),
		Behind: v.Waiting, Ahead: v.Ahead, Unchecked: v.Unchecked, Failure: v.Failure,
	}
	if v.Waiting > 0 {
		j.BehindSince = timestamp(v.Since)
	}
	return j
}
