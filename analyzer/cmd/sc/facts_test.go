package main

import (
	"strings"
	"testing"

	"smartconfig/shared/store"
)

// A kind that sc did not link would be neither pushed nor pulled, and would protect nothing.
func TestEveryKindOfFactInFormat1KeepsItsReach(t *testing.T) {
	for reach, kinds := range map[store.Reach]string{
		store.Replicated: "boot clock cut epoch loss mounts rules scan seed tag thinned trial",
		store.Local:      "bracket last-trial restore",
	} {
		for kind := range strings.FieldsSeq(kinds) {
			if got := store.FactReach(kind); got != reach {
				t.Errorf("%s has reach %v, want %v", kind, got, reach)
			}
		}
	}
}
