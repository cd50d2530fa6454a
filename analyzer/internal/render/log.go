package render

import (
	"smartconfig/analyzer/internal/app"
	"smartconfig/analyzer/internal/hint"
	"smartconfig/analyzer/internal/history"
	"smartconfig/analyzer/internal/when"
)

// Listed says what a log has left out, and why.
func (c *Console) Listed(result app.Listed) {
	c.remarkOnGaps(result.Gaps)
	if result.CutShort {
		c.Remark("older entries are not shown; add -n 0 for all")
	}
	if result.Items == 0 {
		c.Aside("no entries match")
	}
	if result.Unwatched {
		c.Aside("the recorder is not running; for unrecorded changes: %s", hint.Run("diff"))
	}
}

func (c *Console) remarkOnGaps(gaps history.Gaps) {
	for _, span := range gaps.Lost {
		c.Remark("lost to damage, of any path: %v", span)
	}
	if gaps.Dropped > 0 {
		c.Remark("history has gaps: %s pruned or purged, last on %s; a path's log says where", Count(gaps.Dropped, "entry"), when.Second(gaps.LastDropped))
	}
	for _, gap := range gaps.OfPaths {
		c.Remark("%s: %s from entry %v, of %s, until entry %v", gap.Path, gap.Cause, gap.First, when.Second(gap.Time), gap.Last+1)
	}
	if gaps.More > 0 {
		c.Remark("and %s more", Count(gaps.More, "gap"))
	}
}
