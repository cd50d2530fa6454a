package check

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// checkProfiles looks at the scripts that every login shell runs, and at root's own.
func checkProfiles(p *pass) {
	files := append([]string{"/etc/profile", "/etc/bash.bashrc", "/etc/bashrc"}, p.glob("/etc/profile.d/*.sh")...)
	if root := p.accounts().user("root"); root != nil {
		for _, name := range [...]string{".bash_profile", ".profile", ".bashrc"} {
			if file := path.Join("/", root.home, name); p.exists(file) {
				files = append(files, file)
			}
		}
	}
	for _, file := range files {
		if script := p.script(file, "the rest of it is skipped or garbled at every login"); script != nil {
			p.checkProfile(file, script)
		}
	}
}

// checkProfile judges only what is run whatever the circumstances.
func (p *pass) checkProfile(file string, script *syntax.File) {
	severity := Blocker
	for _, statement := range script.Stmts {
		where := placeOf(file, statement)
		call, ok := statement.Cmd.(*syntax.CallExpr)
		if !ok || statement.Background {
			if mayReturn(statement) {
				severity = Warning
			}
			if export, ok := statement.Cmd.(*syntax.DeclClause); ok {
				p.checkPath(where, export.Args)
			}
			continue
		}
		var args []string
		for _, word := range call.Args {
			args = append(args, literal(word.Parts))
		}
		switch {
		case len(args) == 0:
			p.checkPath(where, call.Assigns)
		case args[0] == "return":
			return
		case args[0] == "exit" || args[0] == "logout" || len(args) > 1 && args[0] == "exec" && words(" false true nologin ").has(path.Base(args[1])):
			p.add(severity, where, "%s ends the shell that reads this file: a login closes at once", args[0])
			return
		case len(args) > 1 && args[0] == "set" && strings.HasPrefix(args[1], "-e") && !strings.Contains(remainder(script, statement), "+e"):
			p.add(Warning, where, "set -e stays on in the login shell: the first command that fails closes it")
		}
	}
}

// remainder returns the literal words that follow a statement in a script.
func remainder(script *syntax.File, after *syntax.Stmt) string {
	var out strings.Builder
	syntax.Walk(script, func(node syntax.Node) bool {
		if word, ok := node.(*syntax.Lit); ok && word.Pos().After(after.End()) {
			out.WriteString(word.Value + " ")
		}
		return true
	})
	return out.String()
}

// mayReturn reports whether a statement can spare some logins the rest of the
// file. The usual test for an interactive shell spares none.
func mayReturn(statement *syntax.Stmt) bool {
	returns, interactive := false, false
	syntax.Walk(statement, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.FuncDecl:
			return false
		case *syntax.Lit:
			returns = returns || node.Value == "return"
			interactive = interactive || node.Value == "PS1" || node.Value == "-"
		}
		return true
	})
	return returns && !interactive
}

func (p *pass) checkPath(where place, assignments []*syntax.Assign) {
	for _, a := range assignments {
		if a.Name == nil || a.Name.Value != "PATH" || a.Naked || a.Append {
			continue
		}
		if value := assigned(a); !strings.Contains(value, "$") && !hasSystemPrograms(value) {
			p.add(Warning, where, "PATH is replaced by one without /usr/bin: commands are not found after login")
		}
	}
}

func hasSystemPrograms(searchPath string) bool {
	return slices.ContainsFunc(strings.Split(searchPath, ":"), words(" /usr/bin /bin /usr/bin/ /bin/ ").has)
}
