package cli

import (
	"errors"
	"fmt"
	"time"

	"smartconfig/shared/entry"
	"smartconfig/shared/scan"
	"smartconfig/shared/store"
)

type beginCommand struct {
	messageFlag
	Timeout time.Duration `placeholder:"D" default:"1h" help:"End the set by itself after D, such as 30min or 2h."`
}

func (*beginCommand) Help() string {
	return `Every change until "sc end" joins one set, which one "sc undo" takes back. Use it around a remote run, such as an Ansible play.

Example:

	sc begin -m 'site.yml'; ...; sc end`
}

func (c *beginCommand) Run(s *session) error {
	if c.Timeout <= 0 {
		return s.usage("--timeout must be above zero")
	}
	bracket := store.Bracket{Message: store.Text(c.Message), Lifetime: c.Timeout}
	if err := s.begin(&bracket); err != nil {
		return err
	}
	expires := bracket.Began.Add(bracket.Lifetime)
	if s.JSON {
		printJSON(s.out, struct {
			Expires string `json:"expires"`
		}{jsonTime(expires)})
	} else {
		s.out.line("changes now form one set, until %q or %s", "sc end", localTime(expires))
	}
	return nil
}

var errSetOpen = errors.New("a set is already open")

// begin opens a bracket, having first recorded whatever came before it.
func (s *session) begin(bracket *store.Bracket) error {
	writer, err := s.write(true)
	if err != nil {
		return err
	}
	defer writer.Close()
	if _, err := s.record(writer, scan.Recording{}); err != nil {
		return err
	}
	bracket.Began = time.Now().UTC()
	open, _, err := store.LastBracket.Get(&writer.View)
	if err != nil {
		return err
	} else if open.Open(bracket.Began) {
		return hinted{fmt.Errorf("%w, since %s", errSetOpen, localTime(open.Began)), s.command("end")}
	}
	_, err = writer.Append(store.Batch{Facts: store.With(store.LastBracket.Put(*bracket))})
	return err
}

type endCommand struct{}

func (*endCommand) Help() string {
	return `Records what is not yet recorded, and prints the set.

Example:

	sc begin -m 'site.yml'; ...; sc end`
}

func (*endCommand) Run(s *session) error {
	set, paths, err := s.end()
	switch {
	case err != nil:
		return err
	case s.JSON:
		report := struct {
			Set   string `json:"set,omitempty"`
			Paths int    `json:"paths"`
		}{Paths: paths}
		if set != 0 {
			report.Set = set.String()
		}
		printJSON(s.out, report)
	default:
		s.out.say("%s", s.describeSet(set, paths))
	}
	return nil
}

func (s *session) describeSet(set entry.SetID, paths int) string {
	if set == 0 {
		return "nothing changed"
	}
	return fmt.Sprintf("%s changed, as set %v; to take it back: %s", count(paths, "path"), set, s.inline("undo", set.String()))
}

// end closes the open bracket, and returns its set and how many paths are in it.
func (s *session) end() (set entry.SetID, paths int, err error) {
	view, err := s.read() // ending must not create a store
	if err != nil {
		return 0, 0, err
	}
	view.Close()
	// The run may have broken the scope override, and must be recorded all the same.
	writer, err := s.engine().Lease(false)
	if err != nil {
		return 0, 0, err
	}
	defer writer.Close()
	bracket, began, err := store.LastBracket.Get(&writer.View)
	switch {
	case err != nil:
		return 0, 0, err
	case !began || bracket.Closed:
		return 0, 0, hinted{errors.New("no set is open"), s.command("begin")}
	case !bracket.Open(time.Now()):
		s.remark("the set had expired, so later changes are not in it")
	}
	if _, err = s.record(writer, scan.Recording{}); err == nil {
		bracket, _, err = store.LastBracket.Get(&writer.View)
	}
	if bracket.Closed = true; err == nil {
		_, err = writer.Append(store.Batch{Facts: store.With(store.LastBracket.Put(bracket))})
	}
	if err != nil || bracket.Set == 0 {
		return 0, 0, err
	}
	changed := map[string]bool{}
	for e, err := range writer.Set(bracket.Set) {
		if err != nil {
			return 0, 0, err
		}
		changed[e.Path] = true
	}
	return bracket.Set, len(changed), nil
}
