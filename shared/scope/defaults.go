package scope

import (
	_ "embed"
	"sync"

	"smartconfig/shared/scope/rules"
)

// A scan, a trial and an export all take a covered path that they lack for one that did not exist.
// That holds only under the default that they were made with, since a later one may cover more. So
// the roots, includes and excludes of every released default are kept.

// FirstDefaultID is the DefaultID of the first release, whose trials and exports do not name it.
const FirstDefaultID = "768ad3464667e1fc"

//go:embed earlier/768ad3464667e1fc.scope
var firstDefault string

// earlierDefaults has the released defaults other than today's, by their ids.
var earlierDefaults = map[string]func() (*rules.Set, error){
	FirstDefaultID: compileOnce(firstDefault),
}

func compileOnce(text string) func() (*rules.Set, error) {
	return sync.OnceValues(func() (*rules.Set, error) { return rules.Compile([]byte(text), nil) })
}

// KnowsDefault reports whether this build can tell what the default with an id covered.
func KnowsDefault(id string) bool { return id == DefaultID || earlierDefaults[id] != nil }

// coverageOf returns the roots, includes and excludes of a default, or today's if it is not known.
func coverageOf(id string) (*rules.Set, error) {
	if compile := earlierDefaults[id]; compile != nil {
		return compile()
	}
	return &defaults, nil
}
