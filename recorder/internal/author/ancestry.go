package author

import (
	"slices"

	"smartconfig/shared/proc"
)

// deepest bounds the ancestors that a user can have the recorder read.
const deepest = 64

// relays may run a command on a terminal of their own, which closes with it.
var relays = []string{"sudo", "su"}

// trace finds the terminal that the person sits at, and the outermost package
// manager: apt runs dpkg many times, and a package's script may run it again.
func (p *process) trace() {
	terminal := p.stat.Terminal
	pid, stat := p.pid, p.stat
	for range deepest {
		if slices.Contains(relays, stat.Name) && stat.Terminal != 0 {
			terminal = stat.Terminal
		} else if run, ok := runOf(pid, stat); ok {
			p.Run = run
		}
		parent, exists := statOf(stat.Parent)
		// A parent that is younger than its child has only taken over the pid.
		if !exists || parent.Started > stat.Started {
			break
		}
		pid, stat = stat.Parent, parent
	}
	p.Terminal = terminal.Name()
}

// runOf returns the run of a process that is a package manager. Anyone can give
// a program that name, so only root's count.
func runOf(pid int, stat proc.Stat) (Run, bool) {
	if !mayBeManager(stat.Name) {
		return Run{}, false
	}
	dir, ok := openProc(pid)
	if !ok {
		return Run{}, false
	}
	defer dir.close()
	if now, _ := dir.stat(); now.Started != stat.Started || !dir.startedByRoot() {
		return Run{}, false
	}
	command := commandOf(stat.Name, dir.arguments())
	return Run{command, identity{pid, stat.Started}, dir.login()}, command != ""
}
