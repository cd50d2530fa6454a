package login

import (
	"path"
	"strings"

	"smartconfig/analyzer/internal/check"
	"smartconfig/shared/conftext"
)

// checkLogin looks at the small files that stand in the way of every login.
func checkLogin(p *check.Pass) {
	if p.Exists("/etc/nologin") {
		p.Add(check.Blocker, check.At("/etc/nologin"), "login/nologin", "exists: nobody but root can log in")
	}
	checkPreload(p)
	checkEnvironment(p)
}

// checkPreload follows ld.so(8). The loader complains of a library that it cannot use, and goes on.
func checkPreload(p *check.Pass) {
	const file = "/etc/ld.so.preload"
	text, _ := p.Text(file)
	for number, line := range conftext.Settings(text) {
		line, _, _ = strings.Cut(line, "#")
		for _, library := range conftext.Fields(strings.ReplaceAll(line, ":", " ")) {
			where := check.AtLine(file, number).With(library)
			// A bare name is searched for, and $LIB depends on the program.
			if !path.IsAbs(library) || strings.Contains(library, "$") {
				continue
			}
			if p.Need(where, "its libraries exist", library) == check.Missing {
				p.Add(check.Warning, where.Lacking(), "login/preload-missing", "%s is missing: every program prints an error as it starts", library)
				continue
			}
			content, err := p.Read(library)
			if err != nil {
				continue // what cannot be read may well be a library
			}
			if !isELF(content) {
				p.Add(check.Warning, where, "login/preload-not-library", "%s is no library: every program prints an error as it starts", library)
			}
		}
	}
}

func isELF(content string) bool { return strings.HasPrefix(content, "\x7fELF") }

// checkEnvironment catches shell syntax in a file that pam_env reads literally.
func checkEnvironment(p *check.Pass) {
	const file = "/etc/environment"
	text, _ := p.Text(file)
	for number, line := range conftext.Settings(text) {
		if value, ok := strings.CutPrefix(strings.TrimPrefix(line, "export "), "PATH="); ok && !hasSystemPrograms(strings.Trim(value, `"'`)) {
			p.Add(check.Warning, check.AtLine(file, number), "login/environment-path", "PATH lacks /usr/bin, and variables are not expanded here: commands are not found after login")
		}
	}
}
