package check

import (
	"path"
	"slices"
	"strings"

	"smartconfig/analyzer/internal/check/sudoers"
	"smartconfig/shared/entry"
)

const sudoersPath = "/etc/sudoers"

// sudoPolicy is sudoers with all that it includes.
type sudoPolicy struct {
	*pass
	files   []string
	reading []string // the chain of includes that is being read
	rules   []sudoers.Rule
	aliases map[sudoers.AliasName][]sudoers.Member
	uses    map[sudoers.AliasName]place
	// partial is set if some rule may not have been seen.
	partial bool
}

func checkSudoers(p *pass) {
	s := sudoPolicy{pass: p, aliases: map[sudoers.AliasName][]sudoers.Member{}, uses: map[sudoers.AliasName]place{}}
	elsewhere := slices.ContainsFunc(intended(p.nameSources("sudoers")), func(source string) bool { return source != "files" })
	if !s.read(sudoersPath) {
		if p.exists("/usr/bin/sudo") && !elsewhere && !p.exists("/usr/etc/sudoers") && !p.exists("/etc/sudoers-rs") {
			p.add(Blocker, at(sudoersPath).lacking(), "is missing: nobody can use sudo")
		}
		return
	}
	if s.partial {
		return
	}
	for alias, where := range s.uses {
		// A user or host may well have a name in capitals.
		if _, defined := s.aliases[alias]; !defined && p.accounts().user(alias.Name) == nil {
			p.add(Warning, where, "%s %s is not defined: the rule does not apply as meant", alias.Kind, quote(alias.Name))
		}
	}
	if !elsewhere {
		s.checkGrants()
	}
}

// read takes in one file, and reports whether it exists.
func (s *sudoPolicy) read(file string) bool {
	text, state := s.text(file)
	if state == missing {
		return false
	}
	s.partial = s.partial || state == unknown
	s.files = append(s.files, file)
	s.checkTrusted(file)
	if state == present {
		s.submit(validator{
			command: []string{"visudo", "-c", "-f"}, severity: Warning, outcome: "sudo may skip a line or refuse to run",
			excuses: []string{"No such file or directory"}, // a private copy has no includes beside it
		}, file, len(s.reading) > 0)
	}
	line := func(number int) place { return atLine(file, number).with(s.reading...) }
	parsed := sudoers.Parse(text)
	s.rules = append(s.rules, parsed.Rules...)
	for _, m := range parsed.Mistakes {
		s.partial = true
		s.add(Blocker, line(m.Line), "syntax error, expected %s: sudo skips the line or refuses to run", m.Expected)
	}
	for _, setting := range parsed.Settings {
		if !setting.Known() {
			s.add(Warning, line(setting.Line), "unknown setting %s%s: sudo complains at every use",
				quote(setting.Name), words(sudoers.SettingNames).suggestion(setting.Name))
		} else if !setting.Valid() {
			s.add(Warning, line(setting.Line), "wrong kind of value for %s: sudo complains at every use", setting.Name)
		}
	}
	for _, alias := range parsed.Aliases {
		if _, taken := s.aliases[alias.AliasName]; taken {
			s.add(Blocker, line(alias.Line).with(s.files...), "%s %s is defined twice: sudo skips the line or refuses to run", alias.Kind, quote(alias.Name))
		}
		s.aliases[alias.AliasName] = alias.Members
	}
	for _, use := range slices.Backward(parsed.Uses) {
		s.uses[use.AliasName] = line(use.Line)
	}
	for _, include := range parsed.Includes {
		where := line(include.Line)
		s.reading = append(s.reading, file)
		s.include(where, include)
		s.reading = s.reading[:len(s.reading)-1]
	}
	return true
}

func (s *sudoPolicy) include(where place, include sudoers.Include) {
	target := include.Path
	if strings.Contains(target, "%h") {
		hostname, _ := s.Read("/etc/hostname")
		short, _, _ := strings.Cut(strings.TrimSpace(hostname), ".")
		target = strings.ReplaceAll(target, "%h", short)
	}
	if !path.IsAbs(target) {
		target = path.Join(path.Dir(where.path), target)
	}
	targets := []string{path.Clean(target)}
	if include.Directory {
		targets = s.dropIns(targets[0])
	}
	for _, file := range targets {
		switch {
		case slices.Contains(s.reading, file) || len(s.reading) > maxIncludeDepth:
			s.add(Blocker, where, "%s includes itself: sudo refuses to run", file)
		case slices.Contains(s.files, file), s.read(file):
		case s.need(where, "its includes exist", file) == missing:
			s.add(Blocker, where.lacking(file), "the included %s is missing: its rules are lost, and sudo may refuse to run", file)
			fallthrough
		default:
			s.partial = true
		}
	}
}

// dropIns returns the files that sudo reads in a directory.
func (s *sudoPolicy) dropIns(dir string) (files []string) {
	s.checkTrusted(dir)
	names, err := s.List(dir)
	if err != nil {
		s.partial = true
		s.unreadable(dir, err)
	}
	for _, name := range names {
		file := entry.Join(dir, name)
		switch route, err := s.Follow(file); {
		case err == nil && route.Kind != entry.File, isLeftover(name):
		case strings.Contains(name, "."):
			s.add(Warning, at(file), "has a dot in its name: sudo does not read it")
		default:
			files = append(files, file)
		}
	}
	return files
}

// checkTrusted reports a file or directory that sudo refuses because others could write it.
func (s *sudoPolicy) checkTrusted(file string) {
	route, _ := s.Follow(file)
	if !route.Exists() || route.Special {
		return
	}
	outcome, mode := "sudo skips the rules in it", "0440"
	if file == sudoersPath {
		outcome = "sudo refuses to run"
	} else if route.Kind == entry.Dir {
		mode = "0750"
	}
	where := at(file).with(s.reading...)
	if !s.ownedByRoot(route.Info) {
		s.add(Blocker, where, "is not owned by root: %s", outcome).Fix = s.mend(file, "chown", "0:0")
	}
	if route.Mode&0o002 != 0 || route.Mode&0o020 != 0 && route.GID != 0 && s.checker.owner == 0 {
		s.add(Blocker, where, "can be written by others than root: %s", outcome).Fix = s.mend(file, "chmod", mode)
	}
}
