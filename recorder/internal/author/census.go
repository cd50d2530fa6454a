package author

import (
	"maps"
	"slices"
	"time"

	"smartconfig/recorder/internal/fanotify"
)

const (
	// afterlife is how long after its last sighting a pid that nobody has now is
	// still taken for that process. sed is seen as it makes its temporary file,
	// and may be gone by its rename. Pids do not come round so soon.
	afterlife = 500 * time.Millisecond
	// mostProcesses bounds the census.
	mostProcesses = 128
)

// census is the processes that have written lately. It belongs to one goroutine.
type census struct {
	byPID map[int]*process
	// lulls counts the times that the queue was found empty. An event that is read
	// after a lull happened after every sighting from before that lull.
	lulls uint64
}

// identify returns the process behind each event, or nil where that is not known.
func (c *census) identify(events []fanotify.Event) []*process {
	var (
		found     = make([]*process, len(events))
		newcomers []*process
	)
	for i := range events {
		event := &events[i]
		if i > 0 && event.PID == events[i-1].PID && found[i-1] != nil && event.Exists() {
			found[i] = found[i-1]
			continue
		}
		var isNew bool
		if found[i], isNew = c.look(event); isNew {
			newcomers = append(newcomers, found[i])
		}
	}
	// Parents outlive their children, so they can wait until every writer has been seen.
	for _, p := range newcomers {
		p.trace()
		p.finished = p.finished && concernOneName(events, p.pid)
	}
	return found
}

func concernOneName(events []fanotify.Event, pid int) bool {
	own := slices.DeleteFunc(slices.Clone(events), func(e fanotify.Event) bool { return e.PID != pid })
	return !slices.ContainsFunc(own, func(e fanotify.Event) bool { return e.Dir != own[0].Dir || e.Name != own[0].Name })
}

func (c *census) look(event *fanotify.Event) (p *process, isNew bool) {
	known := c.byPID[event.PID]
	dir, opened := openProc(event.PID)
	if !opened {
		return known.departed(), false
	}
	defer dir.close()
	if !event.Exists() {
		// The pid has come round after all, unless the process went this instant.
		if _, taken := dir.stat(); taken {
			return nil, false
		}
		return known.departed(), false
	}
	login := dir.login()
	stat, exists := dir.stat()
	switch {
	case !exists:
		return known.departed(), false
	case known != nil && known.stat == stat && known.Login == login:
		known.lastSeen = time.Now()
		return known, false
	}
	p = &process{identity: identity{event.PID, stat.Started}, Writer: Writer{Login: login}, stat: stat, firstLull: c.lulls}
	p.describe(dir)
	if known != nil && known.identity == p.identity {
		p.Run = known.Run // its parent may have gone since
	}
	c.add(p)
	return p, true
}

// departed returns what still holds of a process that has gone since it was seen.
func (p *process) departed() *process {
	switch {
	case p == nil || time.Since(p.lastSeen) > afterlife:
		return nil
	case p.shell == "":
		return p
	}
	// A shell may have become any program in between.
	successor := &process{identity: p.identity, Writer: p.Writer, stat: p.stat}
	successor.Program = ""
	return successor
}

func (c *census) add(p *process) {
	if len(c.byPID) >= mostProcesses {
		maps.DeleteFunc(c.byPID, func(_ int, old *process) bool { return time.Since(old.lastSeen) > afterlife })
	}
	if c.byPID == nil || len(c.byPID) >= mostProcesses {
		c.byPID = map[int]*process{}
	}
	p.lastSeen, c.byPID[p.pid] = time.Now(), p
}

// proves reports whether the program that p was seen running is the one behind
// an event being handled now, and not one that it became since.
func (c *census) proves(p *process, hostPath string) bool {
	return p.stat.Forked || p.firstLull < c.lulls || p.aimsAt(hostPath)
}
