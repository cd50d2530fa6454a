package check

import (
	"path"
	"strings"
)

// checkLogin looks at the small files that stand in the way of every login.
func checkLogin(p *pass) {
	if p.exists("/etc/nologin") {
		p.add(Blocker, at("/etc/nologin"), "exists: nobody but root can log in")
	}
	p.checkPreload()
	p.checkEnvironment()
}

// checkPreload follows ld.so(8). The loader complains of a library that it cannot use, and goes on.
func (p *pass) checkPreload() {
	const file = "/etc/ld.so.preload"
	text, _ := p.text(file)
	for number, line := range settings(text) {
		line, _, _ = strings.Cut(line, "#")
		for _, library := range fields(strings.ReplaceAll(line, ":", " ")) {
			where := atLine(file, number).with(library)
			// A bare name is searched for, and $LIB depends on the program.
			if !path.IsAbs(library) || strings.Contains(library, "$") {
				continue
			}
			if p.need(where, "its libraries exist", library) == missing {
				p.add(Warning, where.lacking(), "%s is missing: every program prints an error as it starts", library)
			} else if content, err := p.Read(library); err == nil && !isELF(content) {
				p.add(Warning, where, "%s is no library: every program prints an error as it starts", library)
			}
		}
	}
}

func isELF(content string) bool { return strings.HasPrefix(content, "\x7fELF") }

// checkEnvironment catches shell syntax in a file that pam_env reads literally.
func (p *pass) checkEnvironment() {
	const file = "/etc/environment"
	text, _ := p.text(file)
	for number, line := range settings(text) {
		if value, ok := strings.CutPrefix(strings.TrimPrefix(line, "export "), "PATH="); ok && !hasSystemPrograms(strings.Trim(value, `"'`)) {
			p.add(Warning, atLine(file, number), "PATH lacks /usr/bin, and variables are not expanded here: commands are not found after login")
		}
	}
}
