package scope

import "smartconfig/shared/scope/rules"

// A Source is where a rule comes from.
type Source string

// The sources of rules.
const (
	Default  Source = "default"
	Override Source = "override"
	BuiltIn  Source = "built-in" // holds whatever the override says, and has no line
)

// The built-in rules. Their text is for people; code applies them.
var (
	storeRule     = rules.Rule{Verb: rules.Exclude, Text: "the store is never recorded"}
	temporaryRule = rules.Rule{Verb: rules.Exclude, Text: "a restore's temporary files are never recorded"}
	rootRule      = rules.Rule{Verb: rules.Include, Text: "a root is never excluded"}
	keyFileRule   = rules.Rule{Verb: rules.Digest, Text: "crypttab names it as a key file"}
)

// A match is the rule that decides a question. In the zero match no rule does.
type match struct {
	rule   *rules.Rule
	source Source
}

// first looks path up in one of the override's tables, and then in the same table of the default.
func (s *Scope) first(ofOverride, ofDefault *rules.Table, path string) match {
	return s.firstWith(&defaults, ofOverride, ofDefault, path, false)
}

// firstWith is first for a table of any default, and for directories too.
func (s *Scope) firstWith(base *rules.Set, ofOverride, ofBase *rules.Table, path string, isDir bool) match {
	subject := rules.Subject{Path: path, BelowHome: s.belowHome(path), IsDir: isDir}
	if rule := s.override.First(ofOverride, subject); rule != nil {
		return match{rule, Override}
	}
	return match{base.First(ofBase, subject), Default}
}
