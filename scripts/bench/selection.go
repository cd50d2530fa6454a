package main

import (
	"fmt"
	"slices"
	"strings"
)

// A selection is a flag that picks some of a fixed list of names.
type selection struct {
	known, picked []string
}

func selectAll[T any](items []T, name func(T) string) *selection {
	var names []string
	for _, item := range items {
		names = append(names, name(item))
	}
	return &selection{known: names, picked: names}
}

func (s *selection) has(name string) bool { return slices.Contains(s.picked, name) }

func (s *selection) String() string { return strings.Join(s.picked, ",") }

func (s *selection) Set(list string) error {
	s.picked = strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
	for _, name := range s.picked {
		if !slices.Contains(s.known, name) {
			return fmt.Errorf("%q is not one of %s", name, strings.Join(s.known, ", "))
		}
	}
	return nil
}
