package cli

import (
	"fmt"

	"smartconfig/analyzer/internal/app"
)

// maxMessage bounds a text that is repeated in every entry of a set.
const maxMessage = 1024

// messageFlag is the -m of every command that writes entries.
type messageFlag struct {
	Message string `short:"m" placeholder:"MSG" help:"Say why, for the log."`
}

// Validate is called by kong.
func (f messageFlag) Validate() error {
	if len(f.Message) > maxMessage {
		return fmt.Errorf("the message is longer than the limit of %d bytes", maxMessage)
	}
	return nil
}

type snapshotCommand struct {
	Paths []string `arg:"" optional:"" name:"path" help:"Only these. A file need not be in scope."`
	messageFlag
	Quiet bool `short:"q" help:"Print only each path's newest id, changed or not."`
}

func (*snapshotCommand) Help() string {
	return `The recorder does this by itself. A file outside the scope is recorded this once, and is not watched. The reason given with -m is also kept with your changes of the last hour that were recorded without one; if there is no change to keep it with, the command fails.

Examples:

	sc snapshot -m 'add the new disk'
	id=$(sc snapshot -q /opt/app/app.conf)`
}

func (c *snapshotCommand) Run(s *session) error {
	snapshot, err := s.app.Snapshot(app.SnapshotRequest{Paths: c.Paths, Message: c.Message, ListAll: s.JSON && !c.Quiet})
	if err != nil {
		return err
	}
	if c.Quiet {
		s.print.IDs(snapshot.Newest)
		return nil
	}
	s.print.Snapshot(snapshot)
	return nil
}
