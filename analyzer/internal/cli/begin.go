package cli

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"smartconfig/analyzer/internal/sets"
	"smartconfig/shared/health"
	"smartconfig/shared/scan"
	"smartconfig/shared/store"
)

type beginCommand struct {
	messageFlag
	Timeout time.Duration `placeholder:"D" default:"1h" help:"End the set by itself after D, such as 30min or 2h."`
	Anyone  bool          `help:"Take in every user's changes, as for a play that logs in as another."`
}

func (*beginCommand) Help() string {
	return `Your changes until "sc end", from any of your logins, join one set, which one "sc undo" takes back. Use it around a remote run, such as an Ansible play.

Example:

	sc begin -m 'site.yml'; ...; sc end`
}

func (c *beginCommand) Run(s *session) error {
	if c.Timeout <= 0 {
		return s.usage("--timeout must be above zero")
	}
	writer, err := s.write(true)
	if err != nil {
		return err
	}
	set, err := s.sets(writer).Begin(c.Message, c.Timeout, c.Anyone)
	writer.Close()
	if err != nil {
		return s.explainOpenSet(err)
	}
	expires := set.Began.Add(set.Lifetime)
	if s.JSON {
		printJSON(s.out, struct {
			Expires string `json:"expires"`
		}{jsonTime(expires)})
	} else {
		s.out.line("changes now form one set, until %q or %s", "sc end", localTime(expires))
	}
	return nil
}

// catchUp lets the recorder go first, since a change that sc records has no author.
func (s *session) catchUp() { s.authorsKnown = health.CatchUp(s.machine.Home) }

func (s *session) sets(writer *store.Writer) sets.Session {
	return sets.Session{
		Writer: writer, Caller: sets.Self(s.accounts()), AuthorsKnown: s.authorsKnown,
		Record: func(recording scan.Recording) (scan.Result, error) { return s.record(writer, recording) },
	}
}

func (s *session) explainOpenSet(err error) error {
	open, refused := errors.AsType[*sets.OpenError](err)
	if !refused {
		return err
	}
	err = fmt.Errorf("%w, since %s", err, localTime(open.Set.Began))
	if open.Own {
		return hinted{err, s.command("end")}
	}
	owner := cmp.Or(string(open.Set.Owner.User), "its owner")
	err = fmt.Errorf("%w, and nothing here can tell your changes from those of %s", err, owner)
	return hinted{err, "wait for it to end or, if it was forgotten: " + s.command("end")}
}

type endCommand struct{}

func (*endCommand) Help() string {
	return `Records what is not yet recorded, and prints the set.

Example:

	sc begin -m 'site.yml'; ...; sc end`
}

func (*endCommand) Run(s *session) error {
	ended, err := s.end(sets.Session.End)
	if err != nil {
		return err
	}
	if ended.Expired {
		s.remark("the set had expired, so later changes are not in it")
	}
	if ended.Foreign && ended.Owner.User != "" {
		s.remark("that set was opened by %s", ended.Owner.User)
	}
	if s.JSON {
		report := struct {
			Set   string `json:"set,omitempty"`
			Paths int    `json:"paths"`
		}{Paths: ended.Paths}
		if ended.Set != 0 {
			report.Set = ended.Set.String()
		}
		printJSON(s.out, report)
	} else {
		s.out.say("%s", s.describeSet(ended))
	}
	return nil
}

func (s *session) describeSet(ended sets.Ended) string {
	if ended.Set == 0 {
		return "nothing changed"
	}
	return fmt.Sprintf("%s changed, as set %v; to take it back: %s", count(ended.Paths, "path"), ended.Set, s.inline("undo", ended.Set.String()))
}

// end takes the lease for one of the ways to end a set.
func (s *session) end(how func(sets.Session) (sets.Ended, error)) (sets.Ended, error) {
	view, err := s.read() // ending must not create a store
	if err != nil {
		return sets.Ended{}, err
	}
	view.Close()
	s.catchUp()
	// The run may have broken the scope override, and must be recorded all the same.
	writer, err := s.engine().Lease(false)
	if err != nil {
		return sets.Ended{}, err
	}
	defer writer.Close()
	ended, err := how(s.sets(writer))
	if errors.Is(err, sets.ErrNoneOpen) {
		return ended, hinted{err, s.command("begin")}
	}
	return ended, err
}
