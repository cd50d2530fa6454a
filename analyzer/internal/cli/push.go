package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"syscall"
	"time"

	"smartconfig/analyzer/internal/address"
	"smartconfig/analyzer/internal/config"
	"smartconfig/analyzer/internal/keys"
	"smartconfig/analyzer/internal/replica"
	"smartconfig/analyzer/internal/replica/backend"
	"smartconfig/shared/entry"
	"smartconfig/shared/printable"
)

type pushCommand struct {
	Destination string      `arg:"" optional:"" name:"dest" help:"A directory, or https://SERVER/BUCKET/PREFIX. The default is the one in the settings."`
	Recipient   []string    `short:"r" sep:"none" placeholder:"KEY" help:"Encrypt to this public age key, or those in this file. It can be repeated."`
	Plaintext   bool        `help:"Do not encrypt. Whoever reads the replica then sees password hashes and tokens."`
	Host        config.Word `placeholder:"H" help:"Push under this name, in place of the one in /etc/hostname."`
	Afresh      bool        `help:"Push all of history again, beside what is there."`
	bucketFlags
	// Unattended is for the unit, which runs whether or not a destination is set.
	Unattended bool          `hidden:""`
	Delay      time.Duration `hidden:""`
}

func (*pushCommand) Help() string {
	return `Sends what the destination does not have yet, encrypted, and signed with a key that this machine makes for itself. Private keys and their fingerprints are never sent. An interrupted push goes on where it stopped. With nothing new, it checks that every piece is still whole. It exits with 3 if the replica has entries that this store lacks.

It prints the "sc pull" command that gets the history back: keep that off the machine. Once ` + config.Path + ` has a [replica] table with destination and recipients, every change is pushed by itself.

Examples, with a key from "sc keygen":

	sc push /mnt/backup/history -r age1...
	sc push https://s3.example.com/history -r age1...`
}

// pushPatience outlasts the unit's push of an ordinary change.
const pushPatience = time.Minute

func (c *pushCommand) Run(s *session) error {
	all, err := s.settings()
	settings := all.Replica
	if err != nil {
		return err
	}
	if c.Unattended && !settings.Destination.IsSet() {
		return nil
	}
	time.Sleep(c.Delay)
	destination, settings, err := c.destination(s, settings)
	if err != nil {
		return err
	}
	options := replica.PushOptions{
		Open: func() (backend.Backend, error) { return c.openBackend(s, destination, settings.Region) },
		Host: cmp.Or(c.Host, settings.Host).Text, Afresh: c.Afresh, Unattended: c.Unattended, Patience: pushPatience,
	}
	options.Recipients, options.Plaintext, err = c.audience(s, settings)
	if err != nil {
		return err
	}
	spareMemoryForHistory()
	progress, end := s.stages()
	options.Progress = progress
	pushed, err := replica.Push(s.machine, destination, options)
	end()
	if errors.Is(err, backend.ErrDenied) {
		c.printPolicy(s, destination, pushed.Head.Host)
	}
	if err != nil {
		return s.withPushHint(err, destination)
	}
	c.report(s, pushed, cmp.Or(c.Region, settings.Region))
	if pushed.Unchecked && !c.Unattended {
		s.remark("not checked: these credentials cannot see whether the earlier pieces are still there")
		c.printPolicy(s, destination, pushed.Head.Host)
	}
	return nil
}

// printPolicy shows the rights that the machine needs, as text that can be pasted.
func (c *pushCommand) printPolicy(s *session, bucket address.Location, host string) {
	if !c.Unattended && !s.JSON {
		s.out.line("\nThis IAM policy lets the machine push, check and pull its own history:\n\n%s\n", backend.Policy(bucket, host))
	}
}

// destination also returns the settings that apply to it.
func (c *pushCommand) destination(s *session, settings config.Replica) (address.Location, config.Replica, error) {
	configured, err := s.configuredLocation(settings)
	if c.Destination == "" {
		if !settings.Destination.IsSet() {
			err = s.usage("name a destination, or set one in %s", s.machine.Root.HostPath(config.Path))
		}
		return configured, settings, err
	}
	named, err := s.location(c.Destination)
	if named != configured {
		settings.Plaintext, settings.Region = false, config.Word{}
	}
	return named, settings, err
}

func (c *pushCommand) audience(s *session, settings config.Replica) (recipients []keys.Recipient, plaintext bool, err error) {
	if c.Plaintext && len(c.Recipient) > 0 {
		return nil, false, s.usage("give --recipient or --plaintext, not both")
	} else if !c.Plaintext && len(c.Recipient) == 0 {
		return settings.Recipients, settings.Plaintext, nil
	}
	for _, given := range c.Recipient {
		some := make([]keys.Recipient, 1)
		if isKey(given, keys.RecipientPrefix) || keys.IsIdentity(given) || strings.HasPrefix(given, "ssh-") {
			err = some[0].UnmarshalText([]byte(given))
		} else {
			some, err = readKeys("--recipient", given, keys.ParseRecipients)
		}
		if err != nil {
			return nil, false, err
		}
		recipients = append(recipients, some...)
	}
	return recipients, c.Plaintext, nil
}

// isKey tells a key from the name of a file that holds it.
func isKey(text, prefix string) bool {
	return strings.HasPrefix(strings.ToLower(strings.TrimSpace(text)), prefix) && !strings.ContainsAny(text, "./")
}

func (s *session) withPushHint(err error, destination address.Location) error {
	file, _ := errors.AsType[*fs.PathError](err)
	switch {
	case errors.Is(err, syscall.ENOSPC) && file != nil && destination.Dir != "" && entry.Within(file.Path, destination.Dir):
		return hinted{fmt.Errorf("write to %v: %w", destination, file.Err), "free some space there; the next push goes on from where this one stopped"}
	case errors.Is(err, replica.ErrNoRecipients):
		return hinted{usageError{err}, `add -r age1..., a key that "sc keygen -o FILE" makes; or --plaintext`}
	case errors.Is(err, replica.ErrNoHost):
		return hinted{err, s.again("--host") + " NAME"}
	case errors.Is(err, replica.ErrIncomplete):
		return hinted{err, "mount its disk, or push everything again: " + s.again("--afresh")}
	case errors.Is(err, replica.ErrCursor):
		return hinted{err, s.again("--afresh")}
	}
	return s.withBackendHint(err)
}

// pullCommandFor returns the command that rebuilds a store from what a cursor has pushed.
func pullCommandFor(c replica.Cursor, region config.Word) string {
	words := []string{"sc", "--home", "NEW-DIR", "pull", string(c.Destination), "--host", c.Head.Host, "--signer", c.Signer.String()}
	if region.Text != "" {
		words = append(words, "--region", region.Text)
	}
	if c.Audience != "" {
		words = append(words, "--identity", "KEY-FILE")
	}
	return printable.Command(words...)
}

func (c *pushCommand) report(s *session, p replica.Pushed, region config.Word) {
	destination, pull := printable.Line(string(p.Destination)), pullCommandFor(p.Cursor, region)
	if p.Why != "" {
		s.remark("all of history was pushed again, %s", p.Why)
	}
	ahead := p.Ahead != replica.Lead{}
	s.problems = ahead || len(p.Unreadable) > 0
	// The journal is told once, not at every run of the timer.
	repeated := c.Unattended && !p.FoundAhead
	if ahead && !repeated {
		s.remark("the replica is ahead of this store, by %s", describeLead(p.Ahead))
		s.remark("%s", s.leadAdvice(p.Cursor))
	}
	if len(p.Unreadable) > 0 {
		s.remark("not pushed: the damaged content of %s, from %v on; see: %s", count(len(p.Unreadable), "entry"), p.Unreadable[0], s.inline("fsck"))
	}
	switch {
	case s.JSON:
		printJSON(s.out, struct {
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
		}{string(p.Destination), p.Head.Host, p.Head.Lineage, p.Head.ID.String(), p.Signer, p.Head.Last, p.Entries, p.Pieces, p.Bytes, p.Audience != "", p.Unchecked, p.Ahead, pull})
		return
	case c.Unattended && !p.Began:
		return
	case p.Pieces == 0:
		s.out.line("nothing to push: history up to entry %v was pushed to %s", p.Head.Last, destination)
	default:
		s.out.line("pushed %s (%s) to %s, up to entry %v", count(p.Entries, "entry"), byteSize(p.Bytes), destination, p.Head.Last)
	}
	if p.Began || p.Pieces == 0 {
		s.out.line("\nKeep this off the machine. It has the machine's public key, and gets the\nhistory back:\n\n  %s", pull)
	}
}
