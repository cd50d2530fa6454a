package author

import (
	"path"
	"slices"
	"strings"
	"time"

	"smartconfig/shared/proc"
)

// shells write files with no program of their own, and often become the next
// program at once: sh -c 'echo >file; service reload' does.
var shells = []string{"sh", "bash", "dash", "ash", "zsh", "ksh", "mksh", "fish", "csh", "tcsh"}

// These tools write into the file that is their last argument. Those that take
// their text from their input are run only for that, and cp and its like also for
// the backup or the stamp that ends a script.
var (
	inputTools = []string{"tee", "ed", "ex"}
	otherTools = []string{"cp", "install", "touch", "truncate", "vi", "vim", "nvim", "nano", "emacs", "editor"}
)

// process is a process as it was seen, running one program.
type process struct {
	identity
	Writer
	stat proc.Stat
	// shell names the program or its interpreter, if that is one.
	shell string
	// targets are the host paths that a tool was told to write.
	targets []string
	// finished marks one of the inputTools that had exited, taking its arguments
	// along, with events for one name only.
	finished bool

	firstLull uint64 // see census.lulls
	lastSeen  time.Time
}

// describe reads what goes when a process exits, ahead of its name and its parent.
// Arguments are looked at and never kept, but for a package manager's.
func (p *process) describe(dir procDir) {
	takesInput := slices.Contains(inputTools, p.stat.Name)
	if takesInput || slices.Contains(otherTools, p.stat.Name) {
		p.targets = targetsOf(dir, p.stat.Name)
	}
	executable := baseName(dir.link("exe"))
	p.finished = takesInput && p.targets == nil && executable == ""
	p.Program = programName(p.stat.Name, executable, dir.arguments)
	for _, name := range []string{executable, p.Program} {
		if slices.Contains(shells, name) {
			p.shell = name
		}
	}
}

// programName prefers the kernel's name for a process, which is the one that was
// typed: vim rather than vim.basic, adduser rather than perl.
func programName(name, executable string, arguments func() []string) string {
	switch {
	case strings.ContainsAny(name, " :(/"): // a title of its own making, which may quote its arguments
		return executable
	case len(name) < proc.NameLimit:
		return name
	}
	words := arguments()
	if at := indexOfProgram(words, name); at >= 0 {
		return path.Base(words[at])
	} else if strings.HasPrefix(executable, name) {
		return executable
	}
	return ""
}

// indexOfProgram finds a process's name in its command line, where the kernel
// puts a script after its interpreter and at most one option.
func indexOfProgram(words []string, name string) int {
	return slices.IndexFunc(words[:min(len(words), 3)], func(word string) bool {
		return strings.HasPrefix(path.Base(word), name) && !strings.Contains(word, " ")
	})
}

func targetsOf(dir procDir, tool string) []string {
	words := dir.arguments()
	if len(words) < 2 {
		return nil
	}
	if words = words[1:]; tool != "tee" {
		words = words[len(words)-1:]
	}
	var targets []string
	for _, word := range words {
		if !path.IsAbs(word) && !strings.HasPrefix(word, "-") {
			word = path.Join(dir.link("cwd"), word)
		}
		targets = append(targets, path.Clean(word))
	}
	return targets
}

// aimsAt reports whether the program was told to write a file, or into its directory.
func (p *process) aimsAt(hostPath string) bool {
	return p.finished || slices.Contains(p.targets, hostPath) || slices.Contains(p.targets, path.Dir(hostPath))
}

// beforeExec returns what holds of a write that the process may have made before
// it became this program. Only a shell does that as a rule.
func (p *process) beforeExec() Writer {
	w := p.Writer
	if w.Program = p.shell; w.Run.manager == p.identity {
		w.Run = Run{}
	}
	return w
}

// baseName is empty for an empty path.
func baseName(file string) string { return file[strings.LastIndexByte(file, '/')+1:] }
