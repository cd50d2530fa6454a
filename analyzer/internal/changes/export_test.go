package changes

import "math"

// SweepAtOnce makes the gate act as it does late in a command that visits every path.
func (g *Gate) SweepAtOnce() { g.fetched = math.MaxInt / 2 }
