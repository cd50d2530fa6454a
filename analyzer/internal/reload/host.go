package reload

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"smartconfig/analyzer/internal/distro"
	"smartconfig/analyzer/internal/systemd"
	"smartconfig/shared/printable"
	"smartconfig/shared/sysroot"
)

// Host is the running machine.
type Host struct {
	Root    *sysroot.Root
	Systemd systemd.Client
	// Shell runs a command for a bounded time, and returns why it failed, or "".
	Shell func(command string, input io.Reader) (failure string)
}

// Init says what told of a machine's units. It is empty if nothing did.
type Init string

// The kinds of init.
const (
	withSystemd Init = "systemd"
	withScripts Init = "scripts" // OpenRC, sysvinit, or a container with none
)

const initScripts = "/etc/init.d/"

// State is what is in effect on a machine at one moment.
type State struct {
	Init Init `json:"init,omitempty"`
	// Filter and Kernel are nil if they are not known.
	Filter *Filter           `json:"filter,omitempty"`
	Kernel map[string]string `json:"kernel,omitempty"`
	// Connections has the file of each connection that NetworkManager has active, by UUID.
	Connections map[string]string `json:"connections,omitempty"`
	// Hostname is the kernel's.
	Hostname string `json:"hostname,omitempty"`
	// Links is nil if they are not known.
	Links []Link `json:"links,omitempty"`
	// Tunnels are the WireGuard interfaces.
	Tunnels []string `json:"tunnels,omitempty"`
	// Built has the modification time of each file that is made from others.
	Built map[string]int64 `json:"built,omitempty"`

	// units lacks the inactive ones.
	units    map[string]systemd.Unit
	programs map[string]bool
	advice   map[*distro.Reload]string
	saved    savedRules
}

// observe looks only at what the wanted reloads need.
func (h *Host) observe(wanted func(*distro.Reload) bool) State {
	state := State{Built: map[string]int64{}, programs: map[string]bool{}, advice: map[*distro.Reload]string{}}
	if systemd.Booted() {
		state.units, state.Init = h.units()
	} else {
		state.units = scriptedUnits(wanted)
		state.Init = withScripts
	}
	methods := map[distro.Method]bool{}
	for i := range distro.Reloads {
		r := &distro.Reloads[i]
		if !wanted(r) {
			continue
		}
		methods[r.Method] = true
		state.advice[r] = r.Advise(h.Root)
		if r.Program != "" {
			state.programs[r.Program] = distro.HasProgram(h.Root, r.Program)
		}
		if r.LeavesLinks && state.Links == nil {
			state.Links = readLinks()
		}
		for _, pattern := range r.Makes {
			noteBuilt(state.Built, pattern)
		}
	}
	if methods[distro.LoadRules] {
		state.Filter = readFilter(ask)
		state.saved = readSavedRules(h.Root)
	}
	if methods[distro.SetHostname] {
		state.Hostname, _ = os.Hostname() // One that is not known is not set again.
	}
	if methods[distro.SetKernel] {
		state.Kernel = readKernel(os.DirFS("/proc/sys"))
	}
	if methods[distro.Reconnect] && state.units["NetworkManager.service"].Up() {
		table, _ := ask("nmcli", "--terse", "--escape", "no", "--fields", "UUID,FILENAME", "connection", "show", "--active")
		state.Connections = parseConnections(table)
	}
	if methods[distro.Retunnel] {
		names, _ := ask("wg", "show", "interfaces") // without wg, wg-quick has made none
		state.Tunnels = strings.Fields(names)
	}
	return state
}

// units leaves out the kinds that are no program, and the transient ones, which
// have no files to go back to.
func (h *Host) units() (map[string]systemd.Unit, Init) {
	all, err := h.Systemd.Units()
	if err != nil {
		return nil, ""
	}
	units := map[string]systemd.Unit{}
	for _, unit := range all {
		switch filepath.Ext(unit.Name) {
		case ".service", ".socket", ".timer", ".path":
			if !unit.Transient {
				units[unit.Name] = unit
			}
		}
	}
	return units, withSystemd
}

// scriptedUnits describes the wanted services whose init scripts say that they run.
// A script cannot say since when, so each counts as just restarted.
func scriptedUnits(wanted func(*distro.Reload) bool) map[string]systemd.Unit {
	units := map[string]systemd.Unit{}
	scripts, _ := os.ReadDir(initScripts) // a machine may have none
	for _, script := range scripts {
		name := script.Name() + ".service"
		if !slices.ContainsFunc(distro.Reloads, func(r distro.Reload) bool { return r.Serves(name) && wanted(&r) }) {
			continue
		}
		if _, err := ask(initScripts+script.Name(), "status"); err == nil {
			units[name] = systemd.Unit{Name: name, State: systemd.Active, Started: systemd.Now()}
		}
	}
	return units
}

func noteBuilt(built map[string]int64, pattern string) {
	files, _ := filepath.Glob(pattern) // the pattern is from the table
	for _, file := range files {
		info, err := os.Stat(file)
		if err != nil {
			continue
		}
		built[file] = info.ModTime().UnixNano()
	}
}

func parseConnections(table string) map[string]string {
	connections := map[string]string{}
	for row := range strings.SplitSeq(table, "\n") {
		if uuid, file, ok := strings.Cut(row, ":"); ok {
			connections[uuid] = file
		}
	}
	return connections
}

// ask returns what a program prints, or exec.ErrNotFound. It also looks where
// cron's PATH would not.
func ask(program string, args ...string) (string, error) {
	const patience = 30 * time.Second
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	for _, name := range []string{program, "/usr/sbin/" + program, "/sbin/" + program} {
		path, err := exec.LookPath(name)
		if err != nil {
			continue
		}
		output, err := exec.CommandContext(ctx, path, args...).Output()
		return string(output), err
	}
	return "", exec.ErrNotFound
}

// adminPath lets a command find its programs even when it is run from cron.
const adminPath = `PATH="$PATH:/usr/sbin:/sbin"; `

// step is one thing to run: a verb of systemd's, or else a shell command.
type step struct {
	verb systemd.Verb
	unit string

	command, input string
	// link, if set, is what the step deletes. An earlier step may have taken it away.
	link string
	// otherwise is tried if the step fails.
	otherwise []step
}

func (s step) String() string {
	switch {
	case s.verb == "":
		return s.command
	case s.unit == "":
		return printable.Command("systemctl", string(s.verb))
	}
	return printable.Command("systemctl", string(s.verb), s.unit)
}

func (h *Host) runAll(steps []step) (done []Done) {
	for _, s := range steps {
		if s.link != "" && !hasLink(s.link) {
			continue
		}
		if s.verb != "" && !systemd.Booted() {
			s = step{command: printable.Command(initScripts+strings.TrimSuffix(s.unit, ".service"), string(s.verb))}
		}
		failure := h.run(s)
		if failure != "" && len(s.otherwise) > 0 {
			done = append(done, h.runAll(s.otherwise)...)
			continue
		}
		done = append(done, Done{Command: s.String(), Failure: failure})
	}
	return done
}

func (h *Host) run(s step) (failure string) {
	var err error
	switch s.verb {
	case "":
		return h.Shell(adminPath+s.command, strings.NewReader(s.input))
	case systemd.DaemonReload:
		err = h.Systemd.Do(s.verb)
	case systemd.Start, systemd.Restart:
		err = h.start(s)
	case systemd.Stop:
		err = h.Systemd.Do(s.verb, s.unit)
		h.forgetFailure(s.unit)
	default:
		err = h.Systemd.Do(s.verb, s.unit)
	}
	if err != nil {
		return errors.Unwrap(err).Error() // the step already names the command
	}
	return ""
}

// start gets past systemd's start limit, which a service that the change kept
// from starting has used up, or uses up with an attempt that is still under way.
func (h *Host) start(s step) error {
	h.forgetFailure(s.unit)
	if h.Systemd.Do(s.verb, s.unit) == nil {
		return nil
	}
	h.forgetFailure(s.unit)
	return h.Systemd.Do(s.verb, s.unit)
}

func (h *Host) forgetFailure(unit string) {
	_ = h.Systemd.Do(systemd.ResetFailed, unit) // it fails for a unit that is not loaded, and so has not failed
}
