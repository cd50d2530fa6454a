package text

import (
	"fmt"
	"text/tabwriter"

	"smartconfig/analyzer/internal/app"
	"smartconfig/analyzer/internal/render"
	"smartconfig/analyzer/internal/replica"
	"smartconfig/analyzer/internal/when"
	"smartconfig/shared/printable"
)

// Pushed says what was pushed. The unit speaks only when it begins a chain.
func (p *Printer) Pushed(r app.Pushed) {
	if r.Unattended && !r.Began {
		return
	}
	destination := printable.Line(string(r.Destination))
	if r.Pieces == 0 {
		p.Out.Line("nothing to push: history up to entry %v was pushed to %s", r.Head.Last, destination)
	} else {
		p.Out.Line("pushed %s (%s) to %s, up to entry %v", render.Count(r.Entries, "entry"), render.Bytes(r.Bytes), destination, r.Head.Last)
	}
	if r.Began || r.Pieces == 0 {
		p.Out.Line("\nKeep this off the machine. It has the machine's public key, and gets the\nhistory back:\n\n  %s", render.PullCommand(r))
	}
}

// Policy shows the rights that a machine needs, as text that can be pasted.
func (p *Printer) Policy(policy string) {
	if policy != "" {
		p.Out.Line("\nThis IAM policy lets the machine push, check and pull its own history:\n\n%s\n", policy)
	}
}

// Pulled says what a pull has rebuilt.
func (p *Printer) Pulled(r replica.Pulled) {
	p.Out.Line("pulled %s of %s into %s", render.Count(r.Entries, "entry"), r.Host, printable.Line(p.App.Machine.Home.Dir))
	p.Out.Line("it ends at entry %v, with the push of %s", r.Last, when.Second(r.Time))
	p.Out.Line("to look at it: %s", p.Command("log"))
}

// Branches lists the histories in a replica.
func (p *Printer) Branches(branches []replica.Branch) {
	table := tabwriter.NewWriter(p.Out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "HOST\tLINEAGE\tHEAD\tENTRIES\tPUSHED\tSIGNER")
	for _, b := range branches {
		pushed, signer := "unknown", "unknown"
		if !b.Time.IsZero() {
			pushed = when.Minute(b.Time)
			signer = b.Signer.String()[:9] + "..."
		}
		fmt.Fprintf(table, "%s\t%.8s\t%s\t%v\t%s\t%s%s\n", b.Host, b.Lineage, b.ID.Short(), b.Last, pushed, signer, branchNote(b))
	}
	table.Flush()
	for _, b := range branches {
		if b.Broken() {
			p.Remark("%v", b.Fault)
		}
	}
	p.Remark("to rebuild a store, add: --home NEW-DIR --host H --signer KEY --identity FILE")
}

func branchNote(b replica.Branch) string {
	switch {
	case b.Behind > 0 && b.Replaced:
		return " (partial, passed over)"
	case b.Behind > 0:
		return " (partial)"
	case b.Replaced:
		return " (old)"
	}
	return ""
}

// Key prints a new key's public half alone, so that a script can take it.
func (p *Printer) Key(path, recipient string) {
	p.Remark("the secret key is in %s: keep it off the machines that push. Its recipient:", path)
	p.Out.Line("%s", recipient)
}
