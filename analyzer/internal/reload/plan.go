package reload

import (
	"maps"
	"path"
	"slices"
	"strings"

	"smartconfig/analyzer/internal/distro"
	"smartconfig/analyzer/internal/systemd"
	"smartconfig/shared/printable"
)

// planner works out the steps that lead from the present back to before.
type planner struct {
	before *Before
	now    State
	change Reverted
	// reloads are those that the change calls for.
	reloads []*distro.Reload
	// rewritten are the units and templates whose own files were put back, and
	// guessed the services that are named after other files that were.
	rewritten, guessed map[string]bool

	steps   []step
	owed    []string
	stopped []string
	// fresh are the units that a step already has read their files again.
	fresh map[string]bool
}

func newPlanner(before *Before, now State, change Reverted) *planner {
	p := &planner{
		before: before, now: now, change: change,
		rewritten: map[string]bool{}, guessed: map[string]bool{}, fresh: map[string]bool{},
	}
	for i := range distro.Reloads {
		if r := &distro.Reloads[i]; p.callsFor(r) {
			p.reloads = append(p.reloads, r)
		}
	}
	if change.Unread || now.Init != withSystemd {
		return p
	}
	for _, file := range change.Paths {
		unit, _ := distro.UnitOf(file)
		p.rewritten[unit] = true
		p.guessed[distro.ServiceOf(file)] = true
	}
	return p
}

// callsFor reports whether a reload's files were put back, or else what they configure was
// changed by hand. A person can be locked out before there is time to save any file.
func (p *planner) callsFor(r *distro.Reload) bool {
	switch {
	case p.change.Unread && r.AtBoot():
		return false
	case r.Program != "" && !p.now.programs[r.Program]:
		return false
	case slices.ContainsFunc(p.change.Paths, r.Concerns):
		return true
	case !p.before.covers(r):
		return false
	case r.LeavesLinks:
		return len(p.downedLinks()) > 0
	case r.Method == distro.Reconnect:
		return slices.ContainsFunc(slices.Collect(maps.Keys(p.before.Connections)), p.isDisplaced)
	case r.Method == distro.LoadRules && p.rulesWereTyped():
		return true
	case !r.Firewall || !p.knowsUnits():
		return false
	}
	// Starting or stopping a firewall is a change, even if no file tells of it.
	return slices.ContainsFunc(r.Units, func(unit string) bool { return p.before.inUse(unit) != p.now.units[unit].Up() })
}

func (p *planner) knowsUnits() bool { return p.now.Init != "" && p.now.Init == p.before.Init }

// isRewritten reports whether a unit's files, or its template's, were put back.
func (p *planner) isRewritten(unit string) bool {
	if p.rewritten[unit] {
		return true
	}
	prefix, _, isInstance := strings.Cut(unit, "@")
	return isInstance && p.rewritten[prefix+"@"+path.Ext(unit)]
}

// affects reports whether a unit uses any file that was put back.
func (p *planner) affects(unit string) bool {
	return p.isRewritten(unit) || p.guessed[unit] || slices.ContainsFunc(p.reloads, func(r *distro.Reload) bool { return r.Serves(unit) })
}

// stops takes down what was not in use before, and the tunnels that are to come
// up anew. It comes before systemd forgets the abandoned units, and how to stop them.
func (p *planner) stops() []step {
	p.steps = nil
	if p.knowsUnits() {
		// In reverse order of name, a socket comes before the service that it would start again.
		for _, unit := range slices.Backward(slices.Sorted(maps.Keys(p.now.units))) {
			isNew := !p.before.inUse(unit) && p.now.units[unit].State != systemd.Inactive
			if isNew && p.isUnwanted(unit) {
				p.do(systemd.Stop, unit)
				p.stopped = append(p.stopped, unit)
			}
		}
	}
	for _, name := range p.changedTunnels() {
		if p.now.units[tunnelUnit(name)].Up() {
			p.do(systemd.Stop, tunnelUnit(name))
		} else if slices.Contains(p.now.Tunnels, name) {
			p.steps = append(p.steps, step{
				command: printable.Command("wg-quick", "down", name), otherwise: []step{{command: deleteLink(name)}},
			})
		}
	}
	return p.steps
}

// isUnwanted reports whether a unit that was not in use owes its present state to the change.
func (p *planner) isUnwanted(name string) bool {
	unit := p.now.units[name]
	if unit.State == systemd.Failed && unit.Changed < p.before.Since {
		return false // an older failure stays on show
	}
	return p.affects(name) || p.affects(serviceBehind(name))
}

// serviceBehind returns the service that a socket starts, and any other unit as it is.
func serviceBehind(unit string) string {
	if name, isSocket := strings.CutSuffix(unit, ".socket"); isSocket {
		return name + ".service"
	}
	return unit
}

// starts returns all the other steps, and the advice for what no step can do.
func (p *planner) starts() (steps []step, owed []string) {
	p.steps = nil
	for _, r := range p.reloads {
		if r.Method != distro.Rebuild {
			p.apply(r)
		}
	}
	if p.knowsUnits() && !p.change.Unread {
		p.waysIn()
		if len(p.change.Paths) > 0 {
			p.otherUnits()
		}
	}
	// These are slow, and nobody is locked out for want of them.
	for _, r := range p.reloads {
		if r.Method == distro.Rebuild && p.wasRebuilt(r) {
			p.shell(p.now.advice[r])
		}
	}
	return p.steps, p.owed
}

func (p *planner) apply(r *distro.Reload) {
	switch {
	case r.Method == distro.SetKernel:
		p.setKernel(r)
	case r.Method == distro.SetHostname:
		if p.before.Hostname != "" && p.before.Hostname != p.now.Hostname {
			p.shell(printable.Command("hostname", p.before.Hostname))
		}
	case r.Method == distro.Retunnel:
		p.raiseTunnels()
	case r.Method == distro.LoadRules && p.before.Filter != nil && p.now.Filter != nil:
		p.loadRules(r)
	case !p.knowsUnits():
		p.owe(r)
	case r.Method == distro.ReloadManager && p.now.Init == withSystemd:
		p.do(systemd.DaemonReload, "")
	case len(p.unitsOf(r)) > 0:
		p.refreshUnits(r)
	case r.Method == distro.LoadRules && !slices.ContainsFunc(p.stopped, r.Serves):
		p.owe(r) // the rules may have been loaded by hand
	}
}

// unitsOf returns the units of a reload that were in use, sockets first.
func (p *planner) unitsOf(r *distro.Reload) []string {
	units := slices.DeleteFunc(slices.Clone(p.before.InUse), func(unit string) bool { return !r.Serves(unit) })
	slices.Reverse(units)
	return units
}

func (p *planner) refreshUnits(r *distro.Reload) {
	if r.LeavesLinks {
		p.refreshNetwork(r)
		return
	}
	// A firewall's unit flushes its rules as it stops, which its reload may not do.
	restarts := r.Method == distro.RestartUnits || r.Method == distro.LoadRules
	for _, unit := range p.unitsOf(r) {
		switch {
		case r.Command != "":
			p.revive(unit)
		case restarts:
			p.restart(unit)
		default:
			p.refresh(unit)
		}
	}
	if r.Command != "" {
		p.shell(r.Command)
	}
	if r.Method == distro.Reconnect {
		p.reconnect()
	}
}

// waysIn starts the covered units that remote logins need, even if none of their files changed.
func (p *planner) waysIn() {
	for i := range distro.Reloads {
		r := &distro.Reloads[i]
		if !p.before.covers(r) {
			continue
		}
		for _, unit := range p.unitsOf(r) {
			if distro.NeedOf(unit) == distro.RemoteLogin && !p.now.units[unit].Up() {
				p.restart(unit)
			}
		}
	}
}

// otherUnits sees to the units that the table does not list.
func (p *planner) otherUnits() {
	for _, unit := range slices.Backward(p.before.InUse) {
		switch {
		case p.guessed[unit]:
			p.refresh(unit)
		case p.isRewritten(unit), p.now.units[unit].Died():
			p.revive(unit)
		}
	}
}

// refresh has a unit read its files again. One that cannot reload, and has not
// been restarted, never read the abandoned ones, and is left running.
func (p *planner) refresh(unit string) {
	p.revive(unit)
	if !p.fresh[unit] && p.now.units[unit].CanReload {
		p.fresh[unit] = true
		p.steps = append(p.steps, step{verb: systemd.Reload, unit: unit, otherwise: []step{{verb: systemd.Restart, unit: unit}}})
	}
}

// revive starts a unit that is down. It restarts one that was restarted under
// the change, since some settings are read only at a start.
func (p *planner) revive(name string) {
	unit := p.now.units[name]
	if !unit.Up() || unit.Started > p.before.Since || path.Ext(name) == ".socket" {
		p.restart(name)
	}
}

func (p *planner) restart(unit string) {
	if p.fresh[unit] {
		return
	}
	p.fresh[unit] = true
	switch {
	case path.Ext(unit) == ".socket":
		p.rebind(unit)
	case p.now.units[unit].Up():
		p.do(systemd.Restart, unit)
	default:
		p.do(systemd.Start, unit)
	}
}

// rebind makes a socket listen where its files say. A generator may derive that
// from the service's own files, and a socket cannot start while its service runs.
func (p *planner) rebind(socket string) {
	service := serviceBehind(socket)
	p.do(systemd.DaemonReload, "")
	if _, present := p.now.units[service]; present {
		p.do(systemd.Stop, service)
	}
	p.do(systemd.Restart, socket)
	if p.before.inUse(service) {
		p.fresh[service] = true
		p.steps = append(p.steps, step{verb: systemd.Start, unit: service})
	}
}

// reconnect activates the connections whose files were put back, and those that
// the change has displaced. Reloading the files alone changes no interface.
func (p *planner) reconnect() {
	for _, uuid := range slices.Sorted(maps.Keys(p.before.Connections)) {
		if p.isDisplaced(uuid) || slices.Contains(p.change.Paths, p.before.Connections[uuid]) {
			p.shell(printable.Command("nmcli", "connection", "up", "uuid", uuid))
		}
	}
}

func (p *planner) isDisplaced(uuid string) bool {
	_, active := p.now.Connections[uuid]
	// Those under /run stand for interfaces that other programs make and remove.
	return !active && strings.HasPrefix(p.before.Connections[uuid], "/etc/")
}

func tunnelFile(name string) string { return "/etc/wireguard/" + name + ".conf" }

func tunnelUnit(name string) string { return "wg-quick@" + name + ".service" }

func deleteLink(name string) string { return printable.Command("ip", "link", "delete", "dev", name) }

func (p *planner) changedTunnels() (names []string) {
	for _, file := range p.change.Paths {
		name := strings.TrimSuffix(path.Base(file), ".conf")
		if file == tunnelFile(name) && !p.change.Unread {
			names = append(names, name)
		}
	}
	return names
}

func (p *planner) raiseTunnels() {
	for _, name := range p.changedTunnels() {
		// wg-quick cannot take down a tunnel whose file is gone or broken.
		if slices.Contains(p.now.Tunnels, name) {
			p.shell(deleteLink(name))
		}
		if p.before.inUse(tunnelUnit(name)) {
			p.restart(tunnelUnit(name))
		} else if slices.Contains(p.before.Tunnels, name) {
			p.shell(printable.Command("wg-quick", "up", name))
		}
	}
}

// wasRebuilt reports whether a file was made from the abandoned ones, and has not
// been put back with them.
func (p *planner) wasRebuilt(r *distro.Reload) bool {
	for file, built := range p.now.Built {
		if r.Writes(file) && built != p.before.Built[file] && !slices.Contains(p.change.Paths, file) {
			return true
		}
	}
	return false
}

func (p *planner) do(verb systemd.Verb, unit string) { p.add(step{verb: verb, unit: unit}) }

func (p *planner) shell(command string) { p.add(step{command: command}) }

// add leaves out the steps that are planned already.
func (p *planner) add(steps ...step) {
	for _, next := range steps {
		if !slices.ContainsFunc(p.steps, func(s step) bool { return s.String() == next.String() }) {
			p.steps = append(p.steps, next)
		}
	}
}

func (p *planner) owe(r *distro.Reload) {
	if advice := p.now.advice[r]; advice != "" {
		p.owed = append(p.owed, advice)
	}
}
