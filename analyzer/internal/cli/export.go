package cli

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"

	"smartconfig/analyzer/internal/restore"
	"smartconfig/analyzer/internal/scratch"
	"smartconfig/analyzer/internal/seed"
	"smartconfig/analyzer/internal/snapshot"
	"smartconfig/shared/entry"
	"smartconfig/shared/printable"
	"smartconfig/shared/store"
)

type exportCommand struct {
	Output  string   `short:"o" required:"" placeholder:"FILE" help:"Where to write it."`
	At      string   `placeholder:"POINT" help:"Export the machine as it was at POINT, not at its newest entry."`
	Include []string `sep:"none" placeholder:"PATH" help:"Put in PATH although it is private or holds a password or token."`
	Exclude []string `sep:"none" placeholder:"PATH" help:"Leave out PATH."`
}

func (*exportCommand) Help() string {
	return `Writes the recorded configuration at one point as one file, for "sc import" on another machine, and prints its SHA-256 and length. The file is not encrypted, so files that other users may not read, and those that hold a password or token, are left out unless named. Fingerprint-only files are never in it.

` + pointHelp + `

Examples:

	sc export -o web1.sc
	sc export --at good --include /etc/nginx/htpasswd -o web1.sc`
}

type exportJSON struct {
	Action string `json:"action"`
	pathJSON
	SHA256   string   `json:"sha256"`
	Length   int64    `json:"length"`
	Unpacked int64    `json:"unpacked"`
	Entry    entry.ID `json:"entry"`
	Paths    int      `json:"paths"`
}

func (c *exportCommand) Run(s *session) error {
	if c.Output == "-" {
		return s.usage("an export cannot go to a pipe: name a file")
	}
	if err := s.beginSeeding(&c.Include); err != nil {
		return err
	}
	if err := s.trials().CheckNone(); err != nil {
		return err
	}
	view, err := s.read()
	if err != nil {
		return err
	}
	defer view.Close()
	if c.Exclude, err = s.recordedPaths(view, c.Exclude); err != nil {
		return err
	}
	source, err := c.take(s, view)
	if err != nil {
		return s.withSeedHint(err)
	}
	view.KeepOnlyObjects()
	for _, path := range c.Include {
		if err := seed.CheckName(source, source.Rules, path); err != nil {
			return err
		}
	}
	var written snapshot.Written
	if err := scratch.Guarded(func(ctx context.Context) (err error) {
		written, err = source.Export(ctx, c.Output, c.Include)
		return err
	}); err != nil {
		return err
	}
	c.print(s, source, written)
	return nil
}

func (c *exportCommand) take(s *session, v *store.View) (_ *snapshot.Snapshot, err error) {
	point := v.Last()
	if c.At != "" {
		point, err = s.point(v, c.At)
	} else {
		err = s.checkNewest(v)
	}
	if err != nil {
		return nil, err
	}
	return snapshot.Take(v, s.machine, point, c.Exclude)
}

// checkNewest looks for reasons why the newest entry is not the machine as it is.
func (s *session) checkNewest(v *store.View) error {
	if set, err := restore.Interrupted(v); set != 0 || err != nil {
		return errors.Join(err, fmt.Errorf("%w: %v", restore.ErrUnfinished, set))
	}
	unrecorded, err := seed.Unrecorded(s.machine, v)
	if unrecorded > 0 {
		s.remark("sc: warning: the export lacks unrecorded changes to %s; to record them: %s", count(unrecorded, "path"), s.inline("snapshot"))
	}
	return err
}

func (c *exportCommand) print(s *session, source *snapshot.Snapshot, written snapshot.Written) {
	var leftOut []restore.Leftover
	for i := range source.Items {
		switch it := &source.Items[i]; it.Mark {
		case snapshot.Secret:
			leftOut = append(leftOut, restore.Leftover{Path: it.Path, Reason: seed.Secret})
		case snapshot.Fingerprint:
			leftOut = append(leftOut, restore.Leftover{Path: it.Path, Reason: seed.Fingerprint})
		}
	}
	hash, paths := hex.EncodeToString(written.Hash[:]), len(source.Items)-len(leftOut)
	s.printLeftOut(leftOut)
	if s.JSON {
		printJSON(s.out, exportJSON{"done", newPathJSON(c.Output), hash, written.Length, written.Unpacked, source.Point, paths})
		return
	}
	s.out.line("exported %s at entry %v to %s", count(paths, "path"), source.Point, printable.Line(c.Output))
	s.out.line("sha256 %s", hash)
	s.out.line("length %d", written.Length)
}
