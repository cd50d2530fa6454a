// Package units parses systemd's unit files, and knows the names of its common
// keys and targets. It does no I/O.
package units

import (
	"path"
	"strings"

	"smartconfig/analyzer/internal/conf"
)

// BootTargets are on the way to a login prompt.
const BootTargets conf.Words = " sysinit.target basic.target multi-user.target local-fs.target default.target "

// DeadEndTargets never lead to an ordinary login.
const DeadEndTargets conf.Words = " reboot.target poweroff.target halt.target kexec.target shutdown.target exit.target " +
	"rescue.target emergency.target runlevel0.target runlevel1.target runlevel6.target ctrl-alt-del.target " +
	"suspend.target hibernate.target sleep.target "

// CommonKeys are those whose misspelling is worth a word. Every key that is a slip away from one is among them.
const CommonKeys conf.Words = " Description Documentation After Before Wants Requires Requisite BindsTo Conflicts WantedBy " +
	"RequiredBy ExecStart ExecStartPre ExecStartPost ExecStop ExecStopPre ExecStopPost ExecReload Restart RestartSec " +
	"Type User Group Environment EnvironmentFile WorkingDirectory RemainAfterExit OnCalendar ListenStream BindTo "

// Sections are those that systemd reads.
const Sections conf.Words = " Unit Install Service Socket Mount Automount Swap Timer Path Slice Scope Target Device "

// TemplateOf returns the template of an instance, and any other name as it is.
func TemplateOf(name string) string {
	if prefix, _, ok := strings.Cut(name, "@"); ok {
		return prefix + "@" + path.Ext(name)
	}
	return name
}
