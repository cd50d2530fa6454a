package diagnose

import (
	"smartconfig/analyzer/internal/check"
	"smartconfig/analyzer/internal/check/suite"
	"smartconfig/analyzer/internal/history"
	"smartconfig/shared/entry"
	"smartconfig/shared/machine"
)

// NewChecker returns a checker for a machine, whose checks may compare it with the
// last good boot. It opens the store only if one of them does, and works without one.
func NewChecker(m *machine.Machine) *check.Checker {
	return suite.WithPast(m.Root, func(trees []string) check.Past {
		past, _ := readPast(m, trees) // Trouble with the store has its own report. Here it means no history.
		return past
	})
}

func readPast(m *machine.Machine, trees []string) (check.Past, error) {
	home := m.Home
	home.Warn = func(error) {}
	v, err := home.Read()
	if err != nil {
		return check.Past{}, err
	}
	defer v.Close()
	x := &examination{Diagnosis: &Diagnosis{View: v}, machine: m}
	if err := x.chooseReference(); err != nil {
		return check.Past{}, err
	}
	then := history.PastAt(v, x.Since)
	files := check.Overlay{}
	for _, tree := range trees {
		for head, err := range v.Heads(tree) {
			if err != nil {
				return check.Past{}, err
			}
			version, err := then.Path(head.Path)
			if err != nil {
				return check.Past{}, err
			}
			if !version.Known || version.Kind == entry.Absent {
				continue
			}
			file := check.File{State: version.State}
			if file.Kind == entry.File {
				file.Content, _ = v.Content(version.Entry) // Without content, the checks find the file unreadable.
			}
			files[head.Path] = file
		}
	}
	return check.Past{Files: files, Booted: x.Good.Number != 0}, nil
}
