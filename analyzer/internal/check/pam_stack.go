package check

import (
	"path"
	"slices"
	"strings"

	"smartconfig/analyzer/internal/check/pam"
	"smartconfig/shared/entry"
)

// stack returns a file's rules of one kind, with its includes in place.
func (t *pamTree) stack(file, kind string, includers []string) (stack []pamStep) {
	rules, parsed := t.files[file]
	if !parsed {
		text, state := "", missing
		if route, _ := t.Follow(file); route.Kind != entry.Dir {
			text, state = t.text(file)
		}
		if state == unknown {
			return []pamStep{{Step: pam.Required(pam.Varies), where: at(file)}}
		}
		mistakes := 0
		rules = slices.DeleteFunc(pam.Parse(text), func(r pam.Rule) bool {
			if r.Mistake != "" {
				mistakes++
			}
			return mistakes > maxFaultyLines+1 // each costs a play through the stack
		})
		t.files[file] = rules
	}
	for _, r := range rules {
		// The library files a line of no known type under auth.
		if r.Type != kind && (r.Type != "" || !r.Include && kind != "auth") {
			continue
		}
		step := pamStep{Step: pam.Step{Control: r.Control}, where: atLine(file, r.Line).with(includers...), module: r.Module, args: r.Args}
		switch {
		case r.Mistake != "":
			step.Behaviour, step.fault = pam.Denies, &pamFault{where: step.where, what: r.Mistake}
		case r.Include || r.Substack:
			stack = append(stack, t.include(r, step, kind, append(slices.Clone(includers), file))...)
			continue
		default:
			t.checkModule(r, &step)
		}
		stack = append(stack, step)
	}
	return stack
}

func (t *pamTree) includePath(name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	for _, dir := range [...]string{pamDir, "/usr/lib/pam.d", "/usr/etc/pam.d"} {
		if file := path.Join(dir, name); t.exists(file) {
			return file
		}
	}
	return path.Join(pamDir, name)
}

func (t *pamTree) include(r pam.Rule, step pamStep, kind string, includers []string) []pamStep {
	file := t.includePath(r.Module)
	step.Step = pam.Required(pam.Varies)
	switch state := t.need(step.where, "its includes exist", file); {
	case slices.Contains(includers, file) || len(includers) > maxIncludeDepth:
		step.fault = &pamFault{where: step.where, what: file + " includes itself", fatal: true}
	case state == missing:
		step.Behaviour = pam.Denies
		step.fault = &pamFault{where: step.where.lacking(file), what: "the included " + file + " is missing", fatal: r.Type == ""}
	case state == present && r.Include:
		return t.stack(file, kind, includers)
	case state == present:
		step.substack = t.stack(file, kind, includers)
	}
	return []pamStep{step}
}

func (t *pamTree) checkModule(r pam.Rule, step *pamStep) {
	switch state := t.findModule(r.Module); {
	case state == missing:
		step.Behaviour = pam.Unloaded
		step.fault = &pamFault{where: step.where.lacking(t.modulePaths(r.Module)...), what: "the module " + quote(r.Module) + " is not installed", expected: r.Quiet}
		if r.Quiet {
			step.fault.what += `, and the "-" only keeps that out of the log`
		}
	case path.Base(r.Module) == "pam_deny.so":
		step.Behaviour = pam.Denies
	case path.Base(r.Module) == "pam_permit.so":
		step.Behaviour = pam.Permits
	}
}

func (t *pamTree) modulePaths(name string) (paths []string) {
	if path.IsAbs(name) {
		return []string{name}
	}
	for _, dir := range t.moduleDirs {
		paths = append(paths, path.Join(dir, name))
	}
	return paths
}

func (t *pamTree) findModule(name string) presence {
	state, known := t.modules[name]
	if known {
		return state
	}
	switch {
	case strings.Contains(name, "$ISA"):
		state = present // it stands for a directory that only the library knows
	case len(t.moduleDirs) == 0 && !path.IsAbs(name):
		if t.exists(pamDir) {
			t.add(Unchecked, at(pamDir), "cannot tell whether its modules are installed: their directory is not in view")
		}
	default:
		state = t.need(at(pamDir), "its modules are installed", t.modulePaths(name)...)
	}
	t.modules[name] = state
	return state
}
