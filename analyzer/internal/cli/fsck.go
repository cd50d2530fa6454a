package cli

import (
	"slices"

	"smartconfig/shared/entry"
	"smartconfig/shared/printable"
	"smartconfig/shared/store"
)

type fsckCommand struct {
	Repair bool `help:"Rebuild what is damaged from what is not, and list what is lost."`
}

func (*fsckCommand) Help() string {
	return `Reads every entry and every stored version, and checks the index against them. Without --repair it writes nothing. It exits with 3 if it finds damage, or if a repair could not save everything. A repair keeps ids, and sets the damaged files aside.

Example:

	sc --root /mnt fsck --repair`
}

// findingJSON is one thing that is damaged or lost.
type findingJSON struct {
	Finding string   `json:"finding"`
	ID      entry.ID `json:"id,omitempty"`
	LastID  entry.ID `json:"last_id,omitempty"`
	*pathJSON
	Message string `json:"message"`
}

// fsckJSON ends the findings.
type fsckJSON struct {
	Entries    int    `json:"entries"`
	Objects    int    `json:"objects"`
	Problems   int    `json:"problems"`
	Unfinished bool   `json:"unfinished,omitempty"`
	Repaired   bool   `json:"repaired,omitempty"`
	Originals  string `json:"originals,omitempty"`
}

func (c *fsckCommand) Run(s *session) error {
	if err := s.beginUpkeep(); err != nil {
		return err
	}
	if c.Repair {
		return c.repair(s)
	}
	progress, end := s.stages()
	report, err := store.Verify(s.machine.Home, progress)
	if end(); err != nil {
		return err
	}
	s.printProblems("damaged", report.Problems)
	switch s.problems = len(report.Problems) > 0; {
	case s.JSON:
		printJSON(s.out, fsckJSON{Entries: report.Entries, Objects: report.Objects, Problems: len(report.Problems), Unfinished: report.Unfinished})
	case s.problems:
		s.out.line("found %s", count(len(report.Problems), "problem"))
		s.remark("hint: %s", s.command("fsck", "--repair"))
	default:
		s.printSound(report)
	}
	if report.Unfinished && !s.problems {
		s.remark("an interrupted prune or purge has yet to erase what it dropped; to finish it: %s", s.inline("fsck", "--repair"))
	}
	return nil
}

func (s *session) printSound(report *store.Report) {
	s.out.line("no problems in %s and %s", count(report.Entries, "entry"), count(report.Objects, "object"))
}

func (*fsckCommand) repair(s *session) error {
	progress, end := s.stages()
	result, err := store.Repair(s.machine.Home, leasePatience, progress)
	if end(); err != nil {
		return s.withRemountHint(err)
	}
	// A version's damage is told once, as its loss.
	s.printProblems("damaged", slices.DeleteFunc(slices.Clone(result.Problems), func(p store.Problem) bool { return p.Entry != 0 }))
	s.printLosses(result)
	switch s.problems = len(result.LostEntries)+len(result.LostContent) > 0 || result.LostFacts; {
	case s.JSON:
		printJSON(s.out, fsckJSON{result.Entries, result.Objects, len(result.Problems), false, len(result.Problems) > 0, result.Originals})
		return nil
	case len(result.Problems) == 0:
		s.printSound(result.Report)
	case s.problems:
		s.out.line("repaired the store, but for what is listed as lost")
	default:
		s.out.line("repaired the store; nothing was lost")
	}
	if result.Originals != "" {
		s.out.line("the damaged files are in %s", printable.Line(result.Originals))
	}
	if s.problems {
		s.remark("hint: %s  # stores again whatever is still on the disk", s.command("snapshot"))
	}
	return nil
}

func (s *session) printLosses(result *store.Repaired) {
	for _, span := range result.LostEntries {
		if s.JSON {
			printJSON(s.out, findingJSON{Finding: "lost", ID: span.First, LastID: span.Last, Message: "no copy survived"})
		} else {
			s.out.line("lost: %v: no copy survived", span)
		}
	}
	s.printProblems("lost", result.LostContent)
	if result.LostFacts {
		s.printProblems("lost", []store.Problem{{Message: "any tag that was made or deleted in the damaged part"}})
	}
}

func (s *session) printProblems(finding string, problems []store.Problem) {
	for _, p := range problems {
		switch {
		case s.JSON && p.Entry != 0:
			printJSON(s.out, findingJSON{Finding: finding, ID: p.Entry, pathJSON: new(newPathJSON(p.Path)), Message: p.Message})
		case s.JSON:
			printJSON(s.out, findingJSON{Finding: finding, Message: p.Message})
		case p.Entry != 0:
			s.out.say("%s: entry %v, %s: %s", finding, p.Entry, printable.Line(p.Path), printable.Line(p.Message))
		default:
			s.out.say("%s: %s", finding, printable.Line(p.Message))
		}
	}
}
