package storetest

import (
	"strings"
	"testing"

	"smartconfig/shared/store"
	"smartconfig/shared/systest"
)

// FactValues returns the JSON of every fact of a kind, declared or not, in the order of their keys.
func FactValues(tb testing.TB, v *store.View, kind string) [][]byte {
	tb.Helper()
	all, err := v.AllFacts()
	systest.Must(tb, err)
	var values [][]byte
	for _, fact := range all {
		if name, _, _ := strings.Cut(fact.Name(), "/"); name == kind {
			values = append(values, fact.Value())
		}
	}
	return values
}
