package replica

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"smartconfig/analyzer/internal/keys"
)

// ErrChoice says that a Source matches no history, or more than one.
var ErrChoice = errors.New("choose what to pull")

type choiceError struct{ error }

func (choiceError) Is(target error) bool { return target == ErrChoice }

func badChoice(format string, args ...any) error { return choiceError{fmt.Errorf(format, args...)} }

// choose returns the last piece of the one history that the source means.
func (s *Source) choose() (*listed, error) {
	host, err := s.chooseHost()
	if err != nil {
		return nil, err
	}
	pieces, err := listPieces(s.Backend, host, "")
	if err != nil {
		return nil, err
	}
	if len(pieces) == 0 {
		return nil, badChoice("%v has no history of %s", s.Backend, host)
	}
	s.listing = slices.Clone(pieces)
	pieces = slices.DeleteFunc(pieces, func(l *listed) bool { return !hasPrefix(l.Lineage, s.Lineage) })
	if len(pieces) == 0 {
		return nil, badChoice("%s has no lineage %.32q", host, s.Lineage)
	}
	if s.Head != "" {
		pieces = slices.DeleteFunc(pieces, func(l *listed) bool { return !hasPrefix(l.ID.String(), s.Head) })
		if len(pieces) != 1 {
			return nil, badChoice("%d pieces of %s start with %.32q", len(pieces), host, s.Head)
		}
		return pieces[0], nil
	}
	branches, err := branchesOf(s.Backend, pieces)
	if err != nil {
		return nil, err
	}
	return s.chooseBranch(branches)
}

func hasPrefix(text, typed string) bool { return strings.HasPrefix(text, strings.ToLower(typed)) }

func (s *Source) chooseHost() (string, error) {
	if s.Host != "" {
		return s.Host, nil
	}
	hosts, err := Hosts(s.Backend)
	switch {
	case err != nil:
		return "", err
	case len(hosts) == 0:
		return "", fmt.Errorf("%v holds no replica", s.Backend)
	case len(hosts) > 1:
		return "", badChoice("%v has %d hosts: name one with --host", s.Backend, len(hosts))
	}
	return hosts[0], nil
}

func (s *Source) chooseBranch(branches []Branch) (*listed, error) {
	var ours []Branch
	for _, b := range branches {
		// A branch is someone else's only if it also starts so: anyone who can write can add to an end.
		if b.Signer != s.Signer && b.Signer != (keys.Signer{}) && len(branches) > 1 {
			pieces, _ := b.head.ancestry()
			if first, err := pieces[0].fetch(s.Backend); err == nil && first.Signer != s.Signer {
				if b.Time.After(s.namesake) {
					s.namesake = b.Time
				}
				continue
			}
		}
		if !b.Replaced {
			ours = append(ours, b)
		}
	}
	switch {
	case len(ours) == 0:
		return nil, badChoice("no history of %s is signed by that key", branches[0].Host)
	case len(ours) > 1:
		return nil, badChoice("%s has %d histories under that key: name one with --head", branches[0].Host, len(ours))
	}
	// A fault after the entry that is asked for does not matter.
	head, fault := ours[0].head, ours[0].Fault
	if fault == nil {
		return head, nil
	}
	if s.At == 0 || s.At > fault.Before.Last {
		return nil, fault
	}
	before := *s
	before.Host = head.Host
	before.Head = fault.Before.ID.String()
	return before.choose()
}
