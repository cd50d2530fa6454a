package check

import (
	"path"
	"slices"
	"strings"

	"smartconfig/shared/entry"
)

// checkService applies systemd.service(5). Without the unit's own file, only its drop-ins are known.
func (u unit) checkService(whole bool) {
	if !whole && u.hasSystemUnits() {
		return // drop-ins for a unit that is not installed, or that a generator makes
	}
	starts := u.list("Service", "ExecStart")
	switch {
	case len(starts) > 1 && whole && u.last("Type").value != "oneshot":
		u.fails(starts[1].where, "a second ExecStart needs an empty ExecStart= before it")
	case len(starts) == 0 && whole && len(u.list("Service", "ExecStop"))+len(u.list("Unit", "SuccessAction")) == 0:
		u.fails(at(u.files[len(u.files)-1]).lacking(), "there is no ExecStart")
	}
	if u.runsElsewhereOrMaybeNot() {
		return
	}
	for _, l := range slices.Concat(u.list("Service", "ExecStartPre"), starts) {
		u.checkProgram(l)
	}
	for _, l := range u.list("Service", "EnvironmentFile") {
		if state, _ := u.locate(l.value); state == missing && path.IsAbs(l.value) && !strings.ContainsAny(l.value, "%*?[") {
			u.fails(l.where.lacking(l.value), "the environment file "+l.value+" is missing")
		}
	}
	user, book := u.last("User"), u.accounts()
	if strings.Trim(user.value, "0123456789") != "" && !strings.Contains(user.value, "%") && user.value != "nobody" &&
		!book.partial && book.user(user.value) == nil && u.last("DynamicUser").value == "" {
		u.fails(user.where.lacking(passwdPath), "there is no user "+quote(user.value))
	}
}

// runsElsewhereOrMaybeNot reports whether a missing file proves nothing: the
// unit sees other files than the machine's, or is skipped for lack of one.
func (u unit) runsElsewhereOrMaybeNot() bool {
	const elsewhere words = " RootDirectory RootImage BindPaths BindReadOnlyPaths MountImages ExtensionImages ExecSearchPath ExecCondition "
	return slices.ContainsFunc(u.lines, func(l unitLine) bool {
		if words(" ConditionPathExists ConditionFileIsExecutable ConditionFileNotEmpty ").has(l.key) {
			file := strings.TrimPrefix(l.value, "|")
			return path.IsAbs(file) && !u.exists(file)
		}
		return elsewhere.has(l.key)
	})
}

func (u unit) checkProgram(l unitLine) {
	program, optional := commandProgram(l.value)
	if optional || strings.ContainsAny(program, `%\$`) {
		return
	}
	candidates := []string{program}
	if !path.IsAbs(program) {
		if program == "" || strings.Contains(program, "/") {
			u.fails(l.where, l.key+" needs a full path or a bare name")
			return
		}
		if strings.Contains(program, "=") {
			u.fails(l.where, l.key+" starts with an assignment, which only a shell understands")
			return
		}
		candidates = nil
		for dir := range strings.SplitSeq("/usr/local/sbin:/usr/local/bin:"+programDirs, ":") {
			candidates = append(candidates, dir+"/"+program)
		}
	}
	where := l.where.with(candidates...)
	if u.need(where, "its programs exist", candidates...) == missing {
		u.fails(where.lacking(), "the program "+program+" is missing")
	} else if route, _ := u.Follow(candidates[0]); route.Kind == entry.File && route.Mode&0o111 == 0 {
		u.fails(where, "the program "+program+" is not executable").Fix = u.mend(candidates[0], "chmod", "+x")
	}
}
