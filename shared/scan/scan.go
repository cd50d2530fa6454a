// Package scan walks a machine's scope and sets it against the newest entries.
// The baseline, rescans, the recorder's events, sc snapshot, sc diff and the
// planning of a restore are all this one scan.
//
// It has two steps. A survey lists the paths that are on the disk or in history,
// without opening a file. Those are then read and compared a batch at a time.
//
// What could not be looked at is never taken for deleted: an unreadable
// directory, a foreign mount and an unmounted filesystem leave history as it is.
package scan

import (
	"smartconfig/shared/entry"
	"smartconfig/shared/machine"
	"smartconfig/shared/scope"
	"smartconfig/shared/sysroot"
)

// Limits bounds a scan.
type Limits struct {
	// Content is the largest file that is stored, and UserContent the same in a ~/.ssh or a crontab.
	Content, UserContent int64
	// Depth is the number of directories in a path.
	Depth int
	// Paths is the number of paths in one scan.
	Paths int
	// UserNames is the number of names in a directory under a login's ~/.ssh. A
	// fuller one is left out, so that its owner cannot hold up the scan.
	UserNames int
	// UserPaths is how many of those names may be ones that the scope admits.
	UserPaths int
	// BatchPaths and BatchBytes bound what is held in memory, and so how long
	// another writer waits.
	BatchPaths int
	BatchBytes int64
}

// DefaultLimits are far above what real machines have.
var DefaultLimits = Limits{
	Content: 8 << 20, UserContent: 64 << 10,
	Depth: 256, Paths: 1_000_000, UserNames: 10_000, UserPaths: 256,
	BatchPaths: 2048, BatchBytes: 6 << 20,
}

// Scanner scans one machine.
type Scanner struct {
	Machine *machine.Machine
	Limits  Limits
	// Enter, if set, is called for each directory before it is listed, from
	// several goroutines. The directory is open only during the call.
	Enter func(*sysroot.Dir)
}

// New returns a scanner with the default limits.
func New(m *machine.Machine) *Scanner { return &Scanner{Machine: m, Limits: DefaultLimits} }

// Cursor returns a cursor that follows no link at or below a root of the scope.
func Cursor(root *sysroot.Root, rules *scope.Scope) *sysroot.Cursor {
	return root.Cursor(func(path string) bool {
		_, inside := rules.RootOf(path)
		return inside
	})
}

// Target is a path to look at.
type Target struct {
	Path string
	// Tree takes in everything below the path. A directory that is new or gone
	// is a tree anyway.
	Tree bool
	// Named marks a path that a person asked for, which counts even if the scope
	// leaves it out. If it is such a directory, so does what history has below it.
	Named bool
}

// Named returns the targets for paths that a person gave.
func Named(paths []string) []Target {
	targets := make([]Target, len(paths))
	for i, path := range paths {
		targets[i] = Target{Path: path, Tree: true, Named: true}
	}
	return targets
}

// Request says what a survey is to list.
type Request struct {
	// Targets is empty for the whole scope.
	Targets []Target
	// TrustStamps passes over a path whose stamp is the one cached with its head.
	TrustStamps bool
	// ChangedAfter, unless zero, also lists each path whose head is newer, even
	// if it is deleted or its stamp holds.
	ChangedAfter entry.ID
}

// Exactly returns the request for some paths themselves, whether or not they
// exist or are in scope.
func Exactly(paths ...string) Request {
	// A deletion is never the store's first entry, so this lists every deleted path.
	request := Request{ChangedAfter: 1, Targets: make([]Target, len(paths))}
	for i, path := range paths {
		request.Targets[i] = Target{Path: path, Named: true}
	}
	return request
}

// Trouble is a path that was left out of a scan, with everything below it.
type Trouble struct {
	Path string
	// Err names the path itself.
	Err error
	// UsersOwn is set if the path is one that a user controls, and the request did not name
	// anything there. Users can bring such a trouble about at will, so it must fail no command.
	UsersOwn bool
}
