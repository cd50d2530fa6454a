package cli

import (
	"maps"
	"slices"

	"smartconfig/analyzer/internal/replica"
	"smartconfig/analyzer/internal/upkeep"
)

// reportReplicated names each chain that was sent a version which a purge erases.
func (s *session) reportReplicated(plan *upkeep.Purge) error {
	cursors, err := replica.Cursors(s.machine.Home)
	for _, cursor := range cursors {
		destination, held := string(cursor.Destination), false
		for _, dir := range slices.Sorted(maps.Keys(cursor.Sent)) {
			versions, _ := slices.BinarySearch(plan.Exposed, cursor.Sent[dir]+1)
			if versions == 0 {
				continue
			} else if s.problems, held = true, true; s.JSON {
				printJSON(s.out, struct {
					Action   string `json:"action"`
					Replica  string `json:"replica"`
					Chain    string `json:"chain"`
					Versions int    `json:"versions"`
				}{"keep", destination, dir, versions})
			} else {
				s.remark("not erased: the replica still holds up to %s, in %s/%s", count(versions, "version"), destination, dir)
			}
		}
		if held && !s.JSON {
			s.remark("to be rid of that, purge, push anew, then delete what is named above: %s", s.command("push", destination, "--afresh"))
		}
	}
	return err
}
