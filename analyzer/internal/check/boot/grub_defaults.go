package boot

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"smartconfig/analyzer/internal/check"
	"smartconfig/analyzer/internal/check/system"
	"smartconfig/analyzer/internal/conf"
	"smartconfig/analyzer/internal/conf/grub"
	"smartconfig/analyzer/internal/conf/shell"
)

// checkGRUBDefaults looks at what the next grub.cfg will be made from. Nothing
// here is a blocker, since the machine boots from the present one until then.
func checkGRUBDefaults(p *check.Pass) {
	for _, file := range append([]string{"/etc/default/grub"}, p.Files("/etc/default/grub.d/*.cfg")...) {
		script := system.Script(p, file, "update-grub fails or writes a bad menu, and so does the next kernel upgrade")
		if script == nil {
			continue
		}
		for _, statement := range script.Stmts {
			if call, ok := statement.Cmd.(*syntax.CallExpr); ok {
				checkGRUBSetting(p, file, call)
			}
		}
	}
}

func checkGRUBSetting(p *check.Pass, file string, call *syntax.CallExpr) {
	where := system.AtNode(file, call)
	if len(call.Args) > 0 {
		setsVariable := len(call.Assigns) > 0 && strings.HasPrefix(call.Assigns[0].Name.Value, "GRUB_")
		if setsVariable || strings.HasPrefix(call.Args[0].Lit(), "GRUB_") {
			p.Add(check.Warning, where, "grub/unquoted-setting", `a blank outside plain quotes turns the setting into a command: update-grub fails`)
		}
		return
	}
	for _, a := range call.Assigns {
		switch name := a.Name.Value; {
		case name == "GRUB_CMDLINE_LINUX" || name == "GRUB_CMDLINE_LINUX_DEFAULT":
			checkCommandLine(p, bootStake{severity: check.Warning, outcome: "after the next update-grub, no entry boots", chosen: true}, where, shell.Assigned(a))
		case !grub.Variables.Has(name) && grub.Variables.Suggestion(name) != "":
			p.Add(check.Warning, where, "grub/unknown-variable", "unknown variable %s%s: it has no effect", conf.Quote(name), grub.Variables.Suggestion(name))
		}
	}
}
