package login

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"smartconfig/analyzer/internal/check"
	"smartconfig/analyzer/internal/conf"
	"smartconfig/analyzer/internal/conf/limits"
	"smartconfig/shared/accounts"
	"smartconfig/shared/conftext"
	"smartconfig/shared/entry"
)

// pamModule says how the files that a module reads can make it refuse an account.
type pamModule struct {
	// kinds are the stacks in which it can.
	kinds conf.Words
	// refuses returns the zero pamRefusal unless it is sure to.
	refuses func(t *pamTree, step pamStep, u *accounts.Account) pamRefusal
	// selective is set if its purpose is to refuse some, so that only refusing all is a fault.
	selective bool
}

var pamModules = map[string]pamModule{
	"pam_limits.so":               {" session ", refusedByLimits, false},
	"pam_env.so":                  {" auth session ", refusedByEnvironment, false},
	"pam_shells.so":               {" auth account ", refusedByShells, true},
	"pam_listfile.so":             {" auth account session ", refusedByList, true},
	"pam_time.so":                 {" account ", refusedByTime, true},
	"pam_google_authenticator.so": {" auth ", refusedByAuthenticator, true},
	"pam_oath.so":                 {" auth ", refusedByOATH, true},
	"pam_u2f.so":                  {" auth ", refusedByU2F, true},
}

// pamRefusal is why a module refuses an account.
type pamRefusal struct {
	where check.Place
	what  conf.Fault
	// doubtful is set if that depends on a version or a program.
	doubtful bool
}

// arg returns the value of a module's argument NAME=VALUE.
func (s pamStep) arg(name string) (value string) {
	for _, arg := range s.args {
		if rest, ok := strings.CutPrefix(arg, name+"="); ok {
			value = rest
		}
	}
	return value
}

// lacks returns the refusal for a file that a module cannot do without, if it is missing.
func (t *pamTree) lacks(step pamStep, file string) pamRefusal {
	if state, _ := t.Locate(file); state != check.Missing {
		return pamRefusal{}
	}
	return pamRefusal{where: check.At(file).Lacking(), what: conf.Faultf("pam/file-missing", "is missing, and %s needs it", path.Base(step.module))}
}

// starvation has, for each limit, the value below which no shell starts, and the
// one below which a session is likely to fail. Sizes are in kilobytes.
var starvation = [...]struct {
	item          string
	fatal, severe uint64
}{
	{"maxlogins", 1, 1}, {"maxsyslogins", 1, 1}, {"nofile", 5, 16}, {"nproc", 2, 4},
	{"as", 2048, 16384}, {"data", 128, 1024}, {"stack", 12, 64},
}

func refusedByLimits(t *pamTree, step pamStep, u *accounts.Account) (refusal pamRefusal) {
	const usual = "/etc/security/limits.conf"
	files := []string{path.Join("/", step.arg("conf"))}
	if step.arg("conf") == "" {
		files = append([]string{usual}, t.Files("/etc/security/limits.d/*.conf")...)
	}
	if missing := t.lacks(step, files[0]); missing.what.Found() && !t.Exists("/usr"+usual) {
		// PAM 1.5.2 is known to fail without the file. The next release brought pwhistory.conf.
		missing.doubtful = !slices.ContainsFunc(t.modulePaths("pam_pwhistory.so"), func(module string) bool {
			binary, _ := t.Read(module)
			return isELF(binary) && !strings.Contains(binary, "pwhistory.conf")
		})
		return missing
	}
	all := check.Remember(t.Pass, "limits of "+files[0], func() (all []limits.Limit) {
		for _, file := range files {
			text, _ := t.Text(file)
			all = append(all, limits.Parse(file, text)...)
		}
		return all
	})
	for _, least := range starvation {
		limit, limited := limits.Tightest(all, u, least.item)
		exempt := u.UID == 0 && conf.Words(" maxlogins maxsyslogins nproc ").Has(least.item)
		if !limited || exempt || limit.Value >= least.severe {
			continue
		}
		refusal = pamRefusal{
			where:    check.AtLine(limit.File, limit.Line),
			what:     conf.Faultf("pam/limit-too-low", "the limit on %s is too low for a session", least.item),
			doubtful: limit.Value >= least.fatal,
		}
		if !refusal.doubtful {
			break
		}
	}
	return refusal
}

func refusedByEnvironment(t *pamTree, step pamStep, _ *accounts.Account) pamRefusal {
	file := path.Join("/", cmp.Or(step.arg("conffile"), "/etc/security/pam_env.conf"))
	text, _ := t.Text(file)
	number := 0
	for line := range strings.Lines(text) {
		number++
		line, _, _ = strings.Cut(line, "#")
		if strings.Contains(line, "{") && hasOpenBrace(line) {
			return pamRefusal{where: check.AtLine(file, number), what: conf.Faultf("pam/open-brace", "a variable lacks its closing brace, and pam_env aborts")}
		}
	}
	return pamRefusal{}
}

// hasOpenBrace matches only a line that pam_env is sure to expand: a name, then one value.
func hasOpenBrace(line string) bool {
	return regexp.MustCompile(`^\w+[ \t]+(DEFAULT|OVERRIDE)=[^\\\s]*[$@]\{[^}\\\s]*\s*$`).MatchString(line)
}

func refusedByShells(t *pamTree, step pamStep, u *accounts.Account) pamRefusal {
	const file = "/etc/shells"
	if t.Exists("/usr" + file) {
		return pamRefusal{}
	}
	text, state := t.Text(file)
	if state != check.Present {
		return t.lacks(step, file)
	}
	if slices.Contains(conftext.Fields(text), u.Shell) {
		return pamRefusal{}
	}
	return pamRefusal{where: check.At(file).With(accounts.PasswdPath), what: conf.Faultf("pam/shell-unlisted", "lists no account's shell, and pam_shells needs that")}
}

func refusedByList(t *pamTree, step pamStep, u *accounts.Account) pamRefusal {
	file := step.arg("file")
	if !path.IsAbs(file) || step.arg("apply") != "" {
		return pamRefusal{}
	}
	text, state := t.Text(file)
	if state != check.Present {
		if step.arg("onerr") == "succeed" {
			return pamRefusal{}
		}
		return t.lacks(step, file)
	}
	if route, _ := t.Follow(file); route.Mode&0o002 != 0 {
		return pamRefusal{where: check.At(file), what: conf.Faultf("pam/list-writable", "can be written by anyone, so pam_listfile distrusts it")}
	}
	names, known := map[string][]string{"user": {u.Name}, "group": u.Groups}[step.arg("item")]
	listed := slices.ContainsFunc(conftext.Fields(text), func(name string) bool { return slices.Contains(names, name) })
	refusingSense := "allow"
	if listed {
		refusingSense = "deny"
	}
	if !known || step.arg("sense") != refusingSense {
		return pamRefusal{}
	}
	return pamRefusal{where: check.At(file).With(accounts.GroupPath), what: conf.Faultf("pam/list-refuses", "makes pam_listfile refuse every account")}
}

func refusedByTime(t *pamTree, step pamStep, u *accounts.Account) pamRefusal {
	file := path.Join("/", cmp.Or(step.arg("conffile"), "/etc/security/time.conf"))
	text, _ := t.Text(file)
	for number, line := range conftext.Settings(text) {
		fields := strings.Split(strings.Join(conftext.Fields(line), ""), ";")
		if len(fields) != 4 || fields[1] != "*" || !strings.EqualFold(fields[3], "!Al0000-2400") {
			continue
		}
		forService := fields[0] == "*" || fields[0] == t.service
		forUser := fields[2] == "*" || fields[2] == u.Name
		if forService && forUser {
			return pamRefusal{where: check.AtLine(file, number), what: conf.Faultf("pam/never", "pam_time allows no hour of any day")}
		}
	}
	return pamRefusal{}
}

func refusedByAuthenticator(t *pamTree, step pamStep, u *accounts.Account) pamRefusal {
	if slices.Contains(step.args, "nullok") {
		return pamRefusal{}
	}
	return t.unenrolled(step, u, cmp.Or(step.arg("secret"), "~/.google_authenticator"), false)
}

func refusedByOATH(t *pamTree, step pamStep, u *accounts.Account) pamRefusal {
	return t.unenrolled(step, u, step.arg("usersfile"), true)
}

func refusedByU2F(t *pamTree, step pamStep, u *accounts.Account) pamRefusal {
	if slices.Contains(step.args, "nouserok") || slices.Contains(step.args, "alwaysok") {
		return pamRefusal{}
	}
	file := cmp.Or(step.arg("authfile"), ".config/Yubico/u2f_keys")
	if !path.IsAbs(file) {
		file = "~/" + file
	}
	return t.unenrolled(step, u, file, false)
}

// unenrolled refuses an account that has no secret in a module's file. In a
// table, each line is for the user that it names.
func (t *pamTree) unenrolled(step pamStep, u *accounts.Account, pattern string, table bool) pamRefusal {
	file := strings.NewReplacer("~", u.Home, "${HOME}", u.Home, "${USER}", u.Name, "%u", u.Name).Replace(pattern)
	if !path.IsAbs(file) || t.Exists("/etc/auto.master") { // A home that is mounted on demand shows nothing now.
		return pamRefusal{}
	}
	file = path.Clean(file)
	state, _ := t.Locate(file)
	route, _ := t.Follow(file)
	enrolled := state == check.Unknown || route.Stamp.Size > 0
	if table && route.Kind == entry.File {
		text, err := t.Read(file)
		enrolled = err != nil || slices.Contains(conftext.Fields(text), u.Name)
	}
	if enrolled {
		return pamRefusal{}
	}
	return pamRefusal{where: step.where.With(file), what: conf.Faultf("pam/not-enrolled", "%s is required, and nobody has enrolled", path.Base(step.module))}
}
