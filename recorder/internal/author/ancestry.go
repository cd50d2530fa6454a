package author

import (
	"slices"

	"smartconfig/shared/proc"
)

// relays may run a command on a terminal of their own, which closes with it.
var relays = []string{"sudo", "su"}

// trace finds the process's ancestors, the terminal that the person sits at, and the
// outermost package manager: apt runs dpkg many times, and a package's script may run it again.
func (p *process) trace() {
	terminal := p.stat.Terminal
	for id, stat := range proc.Lineage(p.PID, p.stat) {
		p.ancestors = append(p.ancestors, id)
		p.untraced = stat.Parent != 0
		if slices.Contains(relays, stat.Name) && stat.Terminal != 0 {
			terminal = stat.Terminal
		} else if run, ok := runOf(id, stat.Name); ok {
			p.Run = run
		}
	}
	p.Terminal = terminal.Name()
}

// runOf returns the run of a process that is a package manager. Anyone can give
// a program that name, so only root's count.
func runOf(id proc.ID, name string) (Run, bool) {
	if !mayBeManager(name) {
		return Run{}, false
	}
	dir, ok := proc.Open(id.PID)
	if !ok {
		return Run{}, false
	}
	defer dir.Close()
	now, _ := dir.Stat()
	if now.Started != id.Started || !dir.StartedByRoot() {
		return Run{}, false
	}
	command := commandOf(name, dir.Arguments())
	return Run{command, id, dir.Login()}, command != ""
}
