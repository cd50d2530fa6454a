package cli

import (
	"errors"
	"slices"

	"smartconfig/analyzer/internal/history"
	"smartconfig/analyzer/internal/spelling"
	"smartconfig/shared/entry"
	"smartconfig/shared/printable"
	"smartconfig/shared/store"
)

// withGuess adds to an ErrNoHistory what the argument that gave path may have meant.
func (s *session) withGuess(v *store.View, err error, arg, path string) error {
	if !errors.Is(err, history.ErrNoHistory) {
		return err
	}
	if info, _ := s.machine.Root.Stat(path); !info.Exists() {
		if _, isSet := history.ParseSet(arg); isSet && s.name != "log" {
			return hinted{err, s.command("show", arg)}
		}
		if name, flag := takingPoint(s.name); flag != "" && s.isPoint(v, arg) {
			return hinted{err, s.command(name, flag, arg)}
		}
		if meant := s.nearestPath(v, path); meant != "" {
			return hinted{err, "did you mean " + printable.Command(meant) + "?"}
		}
	}
	return hinted{err, s.command("scope", path)}
}

// takingPoint returns the command and flag, if any, for a point that was given to a command as a path.
func takingPoint(given string) (name, flag string) {
	switch given {
	case "log":
		return "log", "--since"
	case "diff":
		return "diff", "--at"
	case "restore", "undo":
		return "restore", "--at"
	}
	return "", ""
}

func (s *session) isPoint(v *store.View, text string) bool {
	_, err := history.Resolve(v, text, history.At, s.now)
	return !errors.Is(err, history.ErrUnknownPoint)
}

// nearestPath returns a recorded path of the same name, or else a neighbour with nearly that name, or "".
func (s *session) nearestPath(v *store.View, path string) (namesake string) {
	dir, name := entry.Split(path)
	var neighbours []string
	for head, err := range v.Heads("/") {
		if err != nil {
			return "" // it is only a guess
		}
		switch itsDir, itsName := entry.Split(head.Path); {
		case itsDir == dir:
			neighbours = append(neighbours, itsName)
		case itsName == name && (namesake == "" || len(head.Path) < len(namesake)):
			namesake = head.Path
		}
	}
	if meant, ok := spelling.Nearest(name, slices.Values(neighbours)); ok && namesake == "" {
		return path[:len(path)-len(name)] + meant
	}
	return namesake
}
