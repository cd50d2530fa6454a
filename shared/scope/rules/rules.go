// Package rules compiles the scope language into tables, and finds the first rule in them that
// matches a path. The default and the override both go through it.
//
// A file has one rule a line, and "#" at the start of a line begins a comment:
//
//	root DIR
//	include GLOB
//	exclude GLOB
//	digest GLOB
//	tier N GLOB
//	local GLOB
//	pinned GLOB
//
// A glob starts with "/", with "**/", or with "~/.ssh", which stands for that directory of each
// login account. A trailing slash limits include and exclude to directories; the other rules are
// about what a directory holds, so there it is short for "/**".
//
// A Set is plain data with exported fields so that it can be written out as a Go literal, which
// the linker lays out and nothing has to build at run time. It is never changed once compiled.
package rules

import "smartconfig/shared/scope/glob"

// A Verb is the keyword that begins a rule.
type Verb uint8

// The verbs of the language.
const (
	Root Verb = iota
	Include
	Exclude
	Digest
	Tier
	Local
	Pinned
)

// A Rule is one line of a scope file.
type Rule struct {
	Line int
	Verb Verb
	Tier uint8  // for the verb Tier
	Text string // as written, without the space around it
}

// A Set is a compiled scope file.
type Set struct {
	Rules []Rule
	Roots []string // sorted, without duplicates

	Admission Table // include and exclude, which share one order
	Digest    Table
	Tier      Table
	Local     Table
	Pinned    Table
}

// A Table holds the patterns that answer one question about a path.
type Table struct {
	Absolute Index
	Login    Index // those written with "~", matched against the path below a login home
}

// An Index is a list of patterns in rule order, with a sieve for each glob.SieveSize of them.
type Index struct {
	Patterns []Pattern
	Sieves   []glob.Sieve
}

// A Pattern is one alternative of a rule's glob.
type Pattern struct {
	Rule    int32 // position in Set.Rules
	DirOnly bool
	Glob    glob.Glob
}
