package check

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// grubVariables are those of the manual's "Simple configuration" that people set by hand.
const grubVariables words = " GRUB_DEFAULT GRUB_SAVEDEFAULT GRUB_TIMEOUT GRUB_TIMEOUT_STYLE GRUB_DISTRIBUTOR GRUB_TERMINAL " +
	"GRUB_TERMINAL_INPUT GRUB_TERMINAL_OUTPUT GRUB_SERIAL_COMMAND GRUB_CMDLINE_LINUX GRUB_CMDLINE_LINUX_DEFAULT " +
	"GRUB_DISABLE_RECOVERY GRUB_DISABLE_OS_PROBER GRUB_DISABLE_SUBMENU GRUB_DISABLE_LINUX_UUID GRUB_ENABLE_CRYPTODISK GRUB_GFXMODE "

// checkGRUBDefaults looks at what the next grub.cfg will be made from. Nothing
// here is a blocker, since the machine boots from the present one until then.
func checkGRUBDefaults(p *pass) {
	for _, file := range append([]string{"/etc/default/grub"}, p.glob("/etc/default/grub.d/*.cfg")...) {
		script := p.script(file, "update-grub fails or writes a bad menu, and so does the next kernel upgrade")
		if script == nil {
			continue
		}
		for _, statement := range script.Stmts {
			if call, ok := statement.Cmd.(*syntax.CallExpr); ok {
				p.checkGRUBSetting(file, call)
			}
		}
	}
}

func (p *pass) checkGRUBSetting(file string, call *syntax.CallExpr) {
	where := placeOf(file, call)
	if len(call.Args) > 0 {
		if len(call.Assigns) > 0 && strings.HasPrefix(call.Assigns[0].Name.Value, "GRUB_") || strings.HasPrefix(call.Args[0].Lit(), "GRUB_") {
			p.add(Warning, where, `a blank outside plain quotes turns the setting into a command: update-grub fails`)
		}
		return
	}
	for _, a := range call.Assigns {
		switch name := a.Name.Value; {
		case name == "GRUB_CMDLINE_LINUX" || name == "GRUB_CMDLINE_LINUX_DEFAULT":
			p.checkCommandLine(bootStake{severity: Warning, outcome: "after the next update-grub, no entry boots", chosen: true}, where, assigned(a))
		case !grubVariables.has(name) && grubVariables.suggestion(name) != "":
			p.add(Warning, where, "unknown variable %s%s: it has no effect", quote(name), grubVariables.suggestion(name))
		}
	}
}
