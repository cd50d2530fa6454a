package login

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"smartconfig/analyzer/internal/check"
	"smartconfig/analyzer/internal/check/system"
	"smartconfig/analyzer/internal/conf"
	"smartconfig/analyzer/internal/conf/shell"
	"smartconfig/analyzer/internal/distro"
)

// checkProfiles looks at the scripts that every login shell runs, and at root's own.
func checkProfiles(p *check.Pass) {
	files := slices.Concat(distro.ShellProfiles, p.Files("/etc/profile.d/*.sh"))
	if root := system.Accounts(p).User("root"); root != nil {
		for _, name := range [...]string{".bash_profile", ".profile", ".bashrc"} {
			if file := path.Join("/", root.Home, name); p.Exists(file) {
				files = append(files, file)
			}
		}
	}
	for _, file := range files {
		if script := system.Script(p, file, "the rest of it is skipped or garbled at every login"); script != nil {
			checkProfile(p, file, script)
		}
	}
}

// checkProfile judges only what is run whatever the circumstances.
func checkProfile(p *check.Pass, file string, script *syntax.File) {
	severity := check.Blocker
	for _, statement := range script.Stmts {
		where := system.AtNode(file, statement)
		call, ok := statement.Cmd.(*syntax.CallExpr)
		if !ok || statement.Background {
			if mayReturn(statement) {
				severity = check.Warning
			}
			if export, ok := statement.Cmd.(*syntax.DeclClause); ok {
				checkPath(p, where, export.Args)
			}
			continue
		}
		var args []string
		for _, word := range call.Args {
			args = append(args, shell.Literal(word.Parts))
		}
		switch {
		case len(args) == 0:
			checkPath(p, where, call.Assigns)
		case args[0] == "return":
			return
		case args[0] == "exit", args[0] == "logout", len(args) > 1 && args[0] == "exec" && conf.Words(" false true nologin ").Has(path.Base(args[1])):
			p.Add(severity, where, "profile/exit", "%s ends the shell that reads this file: a login closes at once", args[0])
			return
		case len(args) > 1 && args[0] == "set" && strings.HasPrefix(args[1], "-e") && !strings.Contains(remainder(script, statement), "+e"):
			p.Add(check.Warning, where, "profile/errexit", "set -e stays on in the login shell: the first command that fails closes it")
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

func checkPath(p *check.Pass, where check.Place, assignments []*syntax.Assign) {
	for _, a := range assignments {
		if a.Name == nil || a.Name.Value != "PATH" || a.Naked || a.Append {
			continue
		}
		if value := shell.Assigned(a); !strings.Contains(value, "$") && !hasSystemPrograms(value) {
			p.Add(check.Warning, where, "profile/path", "PATH is replaced by one without /usr/bin: commands are not found after login")
		}
	}
}

func hasSystemPrograms(searchPath string) bool {
	return slices.ContainsFunc(strings.Split(searchPath, ":"), conf.Words(" /usr/bin /bin /usr/bin/ /bin/ ").Has)
}
