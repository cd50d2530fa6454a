package render

import (
	"fmt"

	"smartconfig/analyzer/internal/app"
	"smartconfig/analyzer/internal/hint"
	"smartconfig/analyzer/internal/sets"
)

// DescribeSet says what a set that has ended holds, and how to take it back.
func (c *Console) DescribeSet(ended sets.Ended) string {
	if ended.Set == 0 {
		return "nothing changed"
	}
	return fmt.Sprintf("%s changed, as set %v; to take it back: %s", Count(ended.Paths, "path"), ended.Set, c.Inline("undo", ended.Set.String()))
}

// Ran tells of a command's set on stderr, since stdout is the command's own.
func (c *Console) Ran(ran app.Ran) {
	ended := ran.Ended
	if ended == nil {
		return
	}
	if ended.Set != 0 || ended.Unplaced == 0 {
		c.Remark("%s", c.DescribeSet(*ended))
	}
	if ended.Unplaced > 0 {
		c.Remark("left out of the set: %s of unknown author, made while another set was open; see: %s",
			Count(ended.Unplaced, "change"), hint.Run("log", "--since", ran.After.String()))
	}
}
