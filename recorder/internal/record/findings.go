package record

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"smartconfig/recorder/internal/journal"
	"smartconfig/recorder/internal/watch"
	"smartconfig/shared/entry"
	"smartconfig/shared/health"
	"smartconfig/shared/scan"
	"smartconfig/shared/sysroot"
)

// findings is what has been logged and still holds, so that each is logged once.
type findings struct {
	leftOut   map[string]health.Condition // by path
	skipped   map[string]string           // roots, and why
	withheld  map[string]entry.Reason     // by path
	said      map[watch.Miss]bool         // misses that a user can cause again and again
	lost      []watch.Miss                // lost events that no rescan has made up for yet
	noAuthors bool                        // some changes can have no author
}

func newFindings() findings {
	return findings{leftOut: map[string]health.Condition{}, withheld: map[string]entry.Reason{}, said: map[watch.Miss]bool{}}
}

// requestRescans turns the watcher's misses and refused watches into rescans.
func (r *recorder) requestRescans() {
	changed := false
	for _, miss := range r.watcher.Misses() {
		if miss.User {
			r.rescans.request(userRoots, cause(miss.Cause))
		} else {
			r.rescans.request(wholeScope, cause(miss.Cause))
		}
		if miss.LostEvents() && !slices.Contains(r.findings.lost, miss) {
			if !r.findings.said[miss] {
				r.Journal.Logf(journal.Warning, "%s", lostDetail(miss))
			}
			r.findings.lost = append(r.findings.lost, miss)
			r.findings.said[miss] = miss.User
			changed = true
		}
	}
	if unwatched := r.watcher.HasUnwatched(); unwatched != r.rescans.unwatched {
		r.rescans.unwatched = unwatched
		changed = true
		if unwatched {
			r.Journal.Logf(journal.Warning, "%s", r.unwatchedDetail(r.watcher.Coverage()))
		} else {
			r.Journal.Logf(journal.Notice, "every directory is watched again")
		}
	}
	if changed {
		r.publish()
	}
}

func lostDetail(miss watch.Miss) string {
	if miss.User {
		return fmt.Sprintf("events were lost: %s for users' files; a rescan follows", miss.Cause)
	}
	return fmt.Sprintf("events were lost: %s; a rescan follows", miss.Cause)
}

func (r *recorder) unwatchedDetail(coverage watch.Coverage) string {
	return fmt.Sprintf("%v: rescanning every %v to cover %s", coverage.Reason, r.Config.UnwatchedRescanEvery, journal.Some(coverage.Refused))
}

// noteTroubles replaces what is known of the targets, or of everything if there
// are none, with what a survey of them had to leave out.
func (r *recorder) noteTroubles(targets []scan.Target, survey *scan.Survey) {
	found := map[string]health.Condition{}
	for _, point := range survey.Away {
		found[point] = health.Condition{Kind: health.Unmounted, Detail: point + " is not mounted; its history is left as it is"}
	}
	for _, trouble := range survey.Troubles {
		kind := health.Unreadable
		if errors.Is(trouble.Err, sysroot.ErrForeign) {
			kind = health.ForeignMount
		} else if r.rules.scope.UserArea(trouble.Path) != "" {
			kind = health.UserFiles
		}
		found[trouble.Path] = health.Condition{Kind: kind, Detail: fmt.Sprintf("left out: %v", trouble.Err)}
	}
	for _, path := range slices.Sorted(maps.Keys(found)) {
		if r.findings.leftOut[path] != found[path] {
			r.Journal.Logf(journal.Warning, "%s", found[path].Detail)
		}
	}
	maps.DeleteFunc(r.findings.leftOut, func(path string, _ health.Condition) bool {
		if len(targets) == 0 {
			return true
		}
		return slices.ContainsFunc(targets, func(t scan.Target) bool { return t.Tree && entry.Within(path, t.Path) })
	})
	maps.Copy(r.findings.leftOut, found)
}

// noteSkippedRoots gives the missing ones a single line: every machine lacks most of the boot loaders.
func (r *recorder) noteSkippedRoots(roots []scan.Trouble) {
	skipped := map[string]string{}
	var missing []string
	for _, root := range roots {
		skipped[root.Path] = root.Err.Error()
		switch {
		case skipped[root.Path] == r.findings.skipped[root.Path]:
		case errors.Is(root.Err, fs.ErrNotExist):
			missing = append(missing, root.Path)
		default:
			r.Journal.Logf(journal.Warning, "%v", root.Err)
		}
	}
	r.findings.skipped = skipped
	for chunk := range slices.Chunk(missing, missingPerLine) {
		r.Journal.Logf(journal.Info, "skip missing roots: %s", strings.Join(chunk, " "))
	}
}

const missingPerLine = 32

// noteWithheld says, once, that a file which should have been stored was not.
func (r *recorder) noteWithheld(e *entry.Entry) {
	switch {
	case e.Withheld != entry.Oversized && e.Withheld != entry.Unreadable:
		delete(r.findings.withheld, e.Path)
	case r.findings.withheld[e.Path] != e.Withheld:
		r.findings.withheld[e.Path] = e.Withheld
		r.Journal.Logf(journal.Notice, "%s is %s: only its fingerprint and metadata are recorded", e.Path, e.Withheld)
	}
}
