package cli

import (
	"cmp"
	"errors"
	"strings"

	"smartconfig/analyzer/internal/config"
	"smartconfig/analyzer/internal/history"
	"smartconfig/analyzer/internal/replica"
	"smartconfig/shared/entry"
	"smartconfig/shared/printable"
	"smartconfig/shared/store"
)

type pullCommand struct {
	Source string      `arg:"" help:"A directory, or https://SERVER/BUCKET/PREFIX."`
	List   bool        `short:"l" help:"Only list what it holds. That is the default unless a host or a key is named."`
	At     string      `placeholder:"ID" help:"Leave out everything after this entry."`
	Limit  config.Size `placeholder:"N" help:"Refuse history that unpacks to more than N. The default is 16GiB."`
	replicaFlags
}

func (*pullCommand) Help() string {
	return `Rebuilds a machine's store in a home that has no history, with the same ids. Every piece must be signed by the pinned key, and follow the one before it. Then any command works with that --home, and --root for the machine's files.

Examples:

	sc pull /mnt/backup/history
	sc --home /tmp/web1 pull /mnt/backup/history --signer sc1... -i history.key
	sc --home /tmp/web1 --root /mnt status`
}

const defaultPullLimit = 16 << 30

func (c *pullCommand) Run(s *session) error {
	if c.List || c.At == "" && c.replicaFlags == (replicaFlags{bucketFlags: c.bucketFlags}) {
		return c.withHint(s, c.Source, c.list(s))
	}
	at, isID := history.ParseID(strings.TrimSpace(c.At))
	if c.At != "" && (!isID || at == 0) {
		return s.usage("--at takes an entry's number here; a pulled store knows its tags and times")
	}
	if err := s.open(); err != nil {
		return err
	} else if err := s.machine.CheckHome(); err != nil {
		return err
	}
	pulled, err := c.pull(s, c.Source, at, s.machine.Home, cmp.Or(c.Limit.Bytes, defaultPullLimit))
	switch {
	case errors.Is(err, store.ErrOccupied):
		return hinted{err, "pull into a new directory, with --home DIR"}
	case errors.Is(err, replica.ErrTooLarge):
		return hinted{err, "raise --limit, or stop earlier with --at"}
	case err != nil:
		return err
	case s.JSON:
		printJSON(s.out, struct {
			Host    string   `json:"host"`
			Lineage string   `json:"lineage"`
			Head    string   `json:"head"`
			Last    entry.ID `json:"last"`
			Entries int      `json:"entries"`
			Pieces  int      `json:"pieces"`
			Pushed  string   `json:"pushed"`
			Behind  int      `json:"behind,omitempty"`
			pathJSON
		}{pulled.Host, pulled.Lineage, pulled.Head.String(), pulled.Last, pulled.Entries, pulled.Pieces, jsonTime(pulled.Time), pulled.Behind, newPathJSON(s.machine.Home.Dir)})
	default:
		s.out.line("pulled %s of %s into %s", count(pulled.Entries, "entry"), pulled.Host, printable.Line(s.machine.Home.Dir))
		s.out.line("it ends at entry %v, with the push of %s", pulled.Last, localTime(pulled.Time))
		s.out.line("to look at it: %s", s.command("log"))
	}
	if pulled.Unhashed > 0 {
		s.remark("no hashes for %s: they cannot be compared with the disk", count(pulled.Unhashed, "fingerprint-only file"))
	}
	return nil
}
