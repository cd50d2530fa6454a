package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"smartconfig/analyzer/internal/history"
	"smartconfig/analyzer/internal/scratch"
	"smartconfig/analyzer/internal/seed"
	"smartconfig/shared/entry"
	"smartconfig/shared/machine"
	"smartconfig/shared/printable"
	"smartconfig/shared/store"
)

type seedCommand struct {
	From string `required:"" placeholder:"SOURCE" help:"Another machine's store or root, or a replica: a directory or https://SERVER/BUCKET/PREFIX."`
	At   string `placeholder:"ID" help:"Take the source as it was just after this entry, not at its newest."`
	seedFlags
	replicaFlags

	root *machine.Machine // the source, if --from names its root and not only its history
}

func (*seedCommand) Help() string {
	return `Makes this machine's configuration match another's, from that machine's store or from its replica. The source is only read, and its history is not copied.

` + seedHelp + `

Examples:

	sc --root /mnt seed --from /var/lib/smartconfig --dry-run
	sc seed --live --from /mnt/backup/history --host web1 \
	    --signer sc1... --identity history.key --verify 'nginx -t'`
}

func (c *seedCommand) Run(s *session) error {
	at, isID := history.ParseID(strings.TrimSpace(c.At))
	if c.At != "" && (!isID || at == 0) {
		return s.usage("--at takes the number of one of the source's entries")
	} else if err := c.begin(s); err != nil {
		return err
	}
	view, err := c.read(s, at)
	if err != nil {
		return err
	}
	defer view.Close()
	if c.root != nil {
		defer c.root.Close()
	}
	if c.root != nil && at == 0 {
		c.warnOfUnrecorded(s, view)
	}
	source, err := seed.Take(view, c.root, at, c.Exclude, s.machine)
	if unsettled, ok := errors.AsType[*seed.UnsettledError](err); ok {
		return hinted{err, s.again("--at", unsettled.Before.String()) + "  # from just before that"}
	} else if err != nil {
		return s.withSeedHint(err)
	}
	view.KeepOnlyObjects()
	if host := c.Host.Text; c.Signer == "" && host != "" && !strings.EqualFold(host, source.Host) {
		return fmt.Errorf("%s has the history of %q, not of %q", c.From, source.Host, host)
	}
	return c.place(s, source, seed.OriginOf(source, ""))
}

// read opens the source's history. A replica's is pulled into scratch space, which
// is gone by the time that this returns: a view holds its files open.
func (c *seedCommand) read(s *session, at entry.ID) (view *store.View, err error) {
	home, isStore, err := seed.Sibling(c.From, s.machine)
	switch {
	case err != nil:
		return nil, err
	case isStore && c.Signer != "":
		return nil, s.usage("%s is a store, which is not signed: --signer is for a replica", c.From)
	case isStore:
		if view, err = home.Read(); err == nil && home.Dir != c.From {
			c.root, _ = machine.Open(c.From, "") // Its history serves even if its files cannot be read.
		}
		return view, err
	}
	if _, err := os.Stat(c.From); c.Signer == "" && !strings.Contains(c.From, "://") && err != nil {
		return nil, hinted{err, "give --from another machine's root, its store or a replica"}
	} else if c.Signer == "" {
		return nil, hinted{usageError{fmt.Errorf("%s is no store, and a replica is trusted only with its machine's public key", c.From)},
			`for a replica, add --signer sc1..., as "sc push" printed it; for a file, use "sc import"`}
	}
	err = scratch.With(func(dir string) (err error) {
		home := store.Home{Dir: filepath.Join(dir, "home")}
		if _, err = c.pull(s, c.From, at, home, defaultPullLimit); err == nil {
			view, err = home.Read()
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return view, nil
}

func (c *seedCommand) warnOfUnrecorded(s *session, v *store.View) {
	c.root.Frugal = true
	if unrecorded, _ := seed.Unrecorded(c.root, v); unrecorded > 0 {
		s.remark("sc: warning: the seed lacks unrecorded changes to %s; to record them: %s", count(unrecorded, "path"), tied(printable.Command("sc", "--root", c.From, "snapshot")))
	}
}
