package check

import (
	"path"
	"slices"
	"strings"
)

// sshService is how systemd starts sshd.
type sshService struct {
	// config is the file given with -f, if any, and named is where.
	config string
	named  place
	// overridden is set if the command line has settings or host keys of its own.
	overridden bool
	// testsDefault is set if the unit first runs sshd -t on the usual file, whatever config is.
	testsDefault bool
}

func (p *pass) sshService() (s sshService) {
	u := unit{pass: p.quiet(), name: "ssh.service"}
	if p.findUnit(u.name).path == "" {
		u.name = "sshd.service"
	}
	for _, file := range append([]string{p.findUnit(u.name).path}, u.dropIns()...) {
		if file != "" {
			text, _ := p.Read(file) // checkUnits reports a failure
			u.lines = append(u.lines, parseUnit(file, text)...)
		}
	}
	for _, file := range [...]string{"/etc/default/ssh", "/etc/sysconfig/sshd"} {
		text, _ := p.Read(file)
		for number, line := range settings(text) {
			if name, value, _ := strings.Cut(line, "="); words(" SSHD_OPTS OPTIONS ").has(strings.TrimSpace(name)) {
				s = sshService{}
				s.takeOptions(value, atLine(file, number))
			}
		}
	}
	start := u.last("ExecStart")
	s.takeOptions(start.value, start.where)
	s.testsDefault = slices.ContainsFunc(u.list("Service", "ExecStartPre"), func(l unitLine) bool { return l.value == sshdProgram+" -t" })
	return s
}

func (s *sshService) takeOptions(line string, where place) {
	args := fields(strings.NewReplacer(`"`, "", "'", "").Replace(line))
	for i, arg := range args {
		if arg[0] != '-' {
			continue
		}
		option := strings.TrimLeft(arg[1:], "46Ddeiq") // these take no value
		if file, ok := strings.CutPrefix(option, "f"); ok {
			if file == "" && i+1 < len(args) {
				file = args[i+1]
			}
			if !strings.ContainsAny(file, "$%") {
				s.config, s.named = path.Join("/", file), where
			}
		}
		s.overridden = s.overridden || hasAnyPrefix(option, "o", "h")
	}
}

// sshIsOff reports whether sshd is masked, disabled or removed, so that nobody relies on it after a boot.
func (p *pass) sshIsOff() bool {
	found := false
	for name := range words(" ssh.service sshd.service ssh.socket sshd.socket ").all() {
		file := p.findUnit(name)
		if file.path == "" {
			continue
		}
		found = true
		if file.masked() {
			continue
		}
		text, _ := p.Read(file.path)
		vendor, _ := p.Glob("/lib/systemd/system/*.wants/" + name)
		// One that cannot be enabled is started in some other way.
		if !strings.Contains(text, "WantedBy") || len(vendor)+len(p.enabledBy(name, "wants"))+len(p.enabledBy(name, "requires")) > 0 {
			return false
		}
	}
	return found || p.hasSystemUnits() && !p.exists(sshdProgram)
}

// excuseIfSSHIsOff lowers the check's blockers to warnings, and its validator's too.
func (p *pass) excuseIfSSHIsOff() {
	if !p.sshIsOff() {
		return
	}
	for i, f := range p.findings {
		p.findings[i].Severity = min(f.Severity, Warning)
	}
	for i := range p.submissions {
		p.submissions[i].severity = Warning
	}
}
