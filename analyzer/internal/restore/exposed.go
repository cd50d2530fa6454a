package restore

import (
	"fmt"
	"strings"

	"smartconfig/shared/entry"
	"smartconfig/shared/printable"
	"smartconfig/shared/sysroot"
)

// noteExposed lists the unrecorded files, such as shadow-, that a sweeping chmod
// or chown hit along with their neighbours. History cannot repair those.
func (p *planner) noteExposed() {
	repairs := map[string][]*Step{} // by directory: its own step and its files'
	for i := range p.Steps {
		step := &p.Steps[i]
		if step.Have.Kind == entry.Absent || step.Want.Kind == entry.Absent || step.Have.Kind == entry.Link ||
			step.Have.Mode&^step.Want.Mode == 0 && step.Have.UID == step.Want.UID {
			continue
		}
		dir, _ := entry.Split(step.Path)
		if step.Have.Kind == entry.Dir {
			dir = step.Path
		}
		repairs[dir] = append(repairs[dir], step)
	}
	for path, steps := range repairs {
		dir, err := p.cursor.Dir(path)
		if err != nil {
			continue
		}
		names, _ := dir.List() // a warning is no reason to fail a repair
		for _, name := range names {
			file := entry.Join(path, name)
			if p.rules.Covers(file, false) && p.rules.Covers(file, true) {
				continue
			}
			info, _ := dir.Stat(name)
			if info.Kind != entry.File && info.Kind != entry.Dir || p.rules.Covers(file, info.Kind == entry.Dir) || p.step(file) != nil {
				continue
			}
			if fix := exposure(file, info, steps); fix != "" {
				detail := fmt.Sprintf("mode %v, owner %d", info.Mode, info.UID)
				p.Leftovers = append(p.Leftovers, Leftover{Path: file, Reason: Exposed, Detail: detail, fix: fix})
			}
		}
	}
}

// exposure returns the command that closes a file which shares the fault that
// one of the steps repairs, or "".
func exposure(file string, info sysroot.Info, steps []*Step) string {
	const othersWrite = 0o002
	var chown, chmod string
	for _, step := range steps {
		widened := step.Have.Mode &^ step.Want.Mode
		copyOfIt := step.Have.Kind.Regular() && strings.HasPrefix(file, step.Path)
		if step.Have.Kind == entry.Dir && info.UID == step.Have.UID && info.UID != step.Want.UID && info.UID != 0 {
			chown = printable.Command("chown", "-hR", fmt.Sprintf("%d:%d", step.Want.UID, step.Want.GID), file)
		}
		switch {
		case copyOfIt && info.Mode&widened != 0:
			chmod = printable.Command("chmod", step.Want.Mode.String(), file)
		case chmod == "" && info.Mode&widened&othersWrite != 0 && info.Kind == entry.Dir:
			chmod = printable.Command("chmod", "-R", "go-w", file)
		case chmod == "" && info.Mode&widened&othersWrite != 0:
			chmod = printable.Command("chmod", "go-w", file)
		}
	}
	if chown != "" && chmod != "" {
		return chown + " && " + chmod
	}
	return chown + chmod
}
