package cli

import (
	"iter"

	"smartconfig/shared/entry"
	"smartconfig/shared/store"
)

// mostGaps is how many gaps a log names before it only counts the rest.
const mostGaps = 3

// reaching passes entries on, and notes the id of the last one that was asked for.
func reaching(entries iter.Seq2[entry.Entry, error], reached *entry.ID) iter.Seq2[entry.Entry, error] {
	return func(yield func(entry.Entry, error) bool) {
		for e, err := range entries {
			if *reached = e.ID; !yield(e, err) {
				return
			}
		}
	}
}

// remarkOnGaps says what is no longer kept of the span that a log has listed.
func (s *session) remarkOnGaps(v *store.View, paths []string, listed store.Span) error {
	losses, err := v.Losses()
	if err != nil {
		return err
	}
	for _, loss := range losses {
		if loss.Last >= listed.First && loss.First <= listed.Last {
			s.remark("lost to damage, of any path: %v", loss.Span)
		}
	}
	var all store.Cut
	for cut, err := range store.Cuts.All(v, store.OldestFirst) {
		if err != nil {
			return err
		}
		if cut.After >= listed.First && cut.Cause != entry.Lost && cut.Entries > 0 {
			all.Time, all.Entries = cut.Time, all.Entries+cut.Entries
		}
	}
	if all.Entries > 0 && len(paths) > 0 {
		return s.remarkOnPathGaps(v, paths, listed)
	} else if all.Entries > 0 {
		s.remark("history has gaps: %s pruned or purged, last on %s; a path's log says where", count(all.Entries, "entry"), localTime(all.Time))
	}
	return nil
}

func (s *session) remarkOnPathGaps(v *store.View, paths []string, listed store.Span) error {
	found := 0
	for _, dir := range paths {
		for head, err := range v.Heads(dir) {
			if err != nil {
				return err
			} else if head.ID < listed.First {
				continue
			}
			for gap, err := range v.Gaps(head.Path, listed) {
				if err != nil {
					return err
				}
				if found++; found <= mostGaps {
					s.remark("%s: %s from entry %v, of %s, until entry %v", gap.Path, gap.Cause, gap.First, localTime(gap.Time), gap.Last+1)
				}
			}
		}
	}
	if found > mostGaps {
		s.remark("and %s more", count(found-mostGaps, "gap"))
	}
	return nil
}
