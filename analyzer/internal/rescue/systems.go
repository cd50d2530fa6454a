package rescue

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"

	"smartconfig/analyzer/internal/disks"
	"smartconfig/analyzer/internal/hint"
	"smartconfig/shared/printable"
)

// Describe names an installed system for a person.
func Describe(s *disks.System) string {
	return fmt.Sprintf("%s (%s) on %s", cmp.Or(s.Host, "a system"), cmp.Or(s.Release, "unknown release"), s.Device)
}

// findSystem returns nil if there is nothing more to do.
func (s *session) findSystem() (*disks.System, error) {
	if s.Interactive {
		s.screen.Remark("Looking for installed systems...")
	}
	systems, err := s.disks.Find(s.interrupted)
	switch {
	case err != nil:
		return nil, err
	case len(systems) == 0:
		return nil, hint.With(errors.New("found no installed system"), s.mountHint())
	case s.List:
		s.screen.Systems(systems)
		return nil, nil
	}
	return s.chooseSystem(systems)
}

func (s *session) chooseSystem(systems []*disks.System) (*disks.System, error) {
	if s.System != "" {
		return s.namedSystem(systems, s.System)
	}
	if len(systems) == 1 {
		return systems[0], nil
	}
	s.screen.Systems(systems)
	if !s.Interactive {
		err := fmt.Errorf("found %d installed systems", len(systems))
		return nil, hint.With(err, hint.Again("--system=1").Which("or another number"))
	}
	for {
		answer, err := s.ask("Which one? Type its number, or q to quit:")
		if err != nil || answer == "q" {
			return nil, err
		}
		if system, err := s.namedSystem(systems, answer); err == nil {
			return system, nil
		}
	}
}

// namedSystem takes a system's number in the list, its device or its host name.
func (s *session) namedSystem(systems []*disks.System, name string) (*disks.System, error) {
	var named []*disks.System
	for i, system := range systems {
		isHost := name != "" && name == system.Host
		if isHost || name == system.Device || name == strconv.Itoa(i+1) {
			named = append(named, system)
		}
	}
	if len(named) != 1 {
		err := fmt.Errorf("%s names %d of the installed systems", name, len(named))
		list := append([]string{"sc", "rescue", "--list"}, s.Devices...)
		return nil, hint.With(err, hint.Text(printable.Command(list...)))
	}
	return named[0], nil
}

func (s *session) passphrase(device string, attempt int) ([]byte, error) {
	if attempt == 1 && s.KeyFile != "" {
		return os.ReadFile(s.KeyFile)
	}
	if attempt > 1 {
		s.screen.Remark("That does not open %s. Is the keyboard's layout the right one?", device)
	}
	if !s.Interactive {
		return nil, nil
	}
	typed, err := s.screen.AskSecret(s.interrupted, "Passphrase for "+printable.Line(device)+" (Enter skips it):")
	if err != nil {
		return nil, errInterrupted
	}
	return typed, nil
}
