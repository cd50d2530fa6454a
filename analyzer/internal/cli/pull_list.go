package cli

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"smartconfig/analyzer/internal/keys"
	"smartconfig/analyzer/internal/replica"
	"smartconfig/shared/entry"
	"smartconfig/shared/printable"
)

// list needs no key, and so proves nothing of who wrote what it lists.
func (c *pullCommand) list(s *session) error {
	d, err := c.openSource(s, c.Source)
	if err != nil {
		return err
	}
	hosts := []string{c.Host.Text}
	if c.Host.Text == "" {
		if hosts, err = replica.Hosts(d); err != nil {
			return err
		}
	}
	var branches []replica.Branch
	bar := s.progress("listing")
	defer bar.end()
	for _, host := range hosts {
		some, err := replica.Branches(d, host)
		if bar.add(1, len(hosts)); err != nil {
			return err
		}
		branches = append(branches, some...)
	}
	if bar.end(); len(branches) == 0 {
		err := fmt.Errorf("%v holds no %s", d, strings.TrimSuffix("replica of "+c.Host.Text, " of "))
		return hinted{err, `name the very place that "sc push" was given`}
	}
	s.printBranches(branches)
	return nil
}

func (s *session) printBranches(branches []replica.Branch) {
	table := tabwriter.NewWriter(s.out, 0, 0, 2, ' ', 0)
	if !s.JSON {
		fmt.Fprintln(table, "HOST\tLINEAGE\tHEAD\tENTRIES\tPUSHED\tSIGNER")
	}
	for _, b := range branches {
		if s.problems = s.problems || b.Fault != nil && !b.Replaced; s.JSON {
			printJSON(s.out, newBranchJSON(b))
			continue
		}
		pushed, signer := "unknown", "unknown"
		if !b.Time.IsZero() {
			pushed, signer = minute(b.Time), b.Signer.String()[:9]+"..."
		}
		switch {
		case b.Behind > 0 && b.Replaced:
			signer += " (partial, passed over)"
		case b.Behind > 0:
			signer += " (partial)"
		case b.Replaced:
			signer += " (old)"
		}
		fmt.Fprintf(table, "%s\t%.8s\t%s\t%v\t%s\t%s\n", b.Host, b.Lineage, b.ID.Short(), b.Last, pushed, signer)
	}
	if table.Flush(); s.JSON {
		return
	}
	for _, b := range branches {
		if b.Fault != nil && !b.Replaced {
			s.remark("%v", b.Fault)
		}
	}
	s.remark("to rebuild a store, add: --home NEW-DIR --host H --signer KEY --identity FILE")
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

func newBranchJSON(b replica.Branch) branchJSON {
	j := branchJSON{
		Host: b.Host, Lineage: b.Lineage, Chain: b.Dir(), Head: b.ID.String(), Last: b.Last, Pieces: b.Number,
		ClaimedSigner: b.Signer, Behind: b.Behind, Replaced: b.Replaced,
	}
	if !b.Time.IsZero() {
		j.Pushed = jsonTime(b.Time)
	}
	if b.Fault != nil {
		j.Fault = printable.Line(b.Fault.Error())
	}
	return j
}
