package restore

import (
	"fmt"
	"slices"
	"strings"

	"smartconfig/shared/entry"
	"smartconfig/shared/sysroot"
)

// noteExposed lists the unrecorded files, such as shadow-, that a sweeping chmod
// or chown hit along with their neighbours. History cannot repair those.
func (p *planner) noteExposed() {
	repairs := map[string][]*Step{} // by directory: its own step and its files'
	for i := range p.Steps {
		step := &p.Steps[i]
		if !step.narrowsAccess() {
			continue
		}
		dir, _ := entry.Split(step.Path)
		if step.Have.Kind == entry.Dir {
			dir = step.Path
		}
		repairs[dir] = append(repairs[dir], step)
	}
	for path, steps := range repairs {
		p.noteExposedIn(path, steps)
	}
}

// narrowsAccess reports whether a step takes permissions from an existing path, or gives it another owner.
func (s *Step) narrowsAccess() bool {
	if s.Have.Kind == entry.Absent || s.Want.Kind == entry.Absent || s.Have.Kind == entry.Link {
		return false
	}
	return s.Have.Mode&^s.Want.Mode != 0 || s.Have.UID != s.Want.UID
}

// noteExposedIn passes over what it cannot read, since a warning is no reason to fail a repair.
func (p *planner) noteExposedIn(path string, repairs []*Step) {
	dir, err := p.cursor.Dir(path)
	if err != nil {
		return
	}
	names, _ := dir.List()
	for _, name := range names {
		file := entry.Join(path, name)
		if p.rules.Covers(file, false) && p.rules.Covers(file, true) {
			continue
		}
		info, _ := dir.Stat(name)
		if info.Kind != entry.File && info.Kind != entry.Dir {
			continue
		}
		if p.rules.Covers(file, info.Kind == entry.Dir) || p.step(file) != nil {
			continue
		}
		if fixes := exposure(file, info, repairs); len(fixes) > 0 {
			detail := fmt.Sprintf("mode %v, owner %d", info.Mode, info.UID)
			p.Leftovers = append(p.Leftovers, Leftover{Path: file, Reason: Exposed, Detail: detail, fixes: fixes})
		}
	}
}

// exposure returns the commands that close a file, if it shares the fault that
// one of the steps repairs.
func exposure(file string, info sysroot.Info, steps []*Step) []string {
	const othersWrite = 0o002
	// Everyone needs to read these; of any other file, nothing is known.
	public := info.Kind == entry.Dir || slices.ContainsFunc(generated, func(g generatedFile) bool { return g.path == file })
	var chown, chmod string
	for _, step := range steps {
		widened := step.Have.Mode &^ step.Want.Mode
		if step.Have.Kind == entry.Dir && info.UID == step.Have.UID && info.UID != step.Want.UID && info.UID != 0 {
			chown = fmt.Sprintf("chown -hR %d:%d", step.Want.UID, step.Want.GID)
		}
		backupOfIt := step.Have.Kind.Regular() && strings.HasPrefix(file, step.Path)
		switch {
		case info.Mode&widened&othersWrite != 0 && public:
			chmod = "chmod -R go-w"
		case info.Mode&widened&othersWrite != 0, backupOfIt && info.Mode&widened != 0:
			chmod = "chmod 600"
		}
	}
	return slices.DeleteFunc([]string{chown, chmod}, func(command string) bool { return command == "" })
}
