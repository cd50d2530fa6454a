// Package login holds the checks for what would keep administrators out of a
// machine that has booted, or from becoming root on it.
//
// A lockout is a blocker only if no file shows another way in.
package login

import "smartconfig/analyzer/internal/check"

// The checks.
var (
	Permissions = check.Check{Name: "permissions", Class: check.Login, Run: checkPermissions, Quick: checkVitalModes}
	PAM         = check.Check{Name: "pam", Class: check.Login, Run: checkPAM}
	Profiles    = check.Check{Name: "profiles", Class: check.Login, Run: checkProfiles}
	SSHD        = check.Check{Name: "sshd", Class: check.Login, Run: checkSSH}
	Sudoers     = check.Check{Name: "sudoers", Class: check.Login, Run: checkSudoers}
	Accounts    = check.Check{Name: "accounts", Class: check.Login, Run: checkAccounts}
	Nsswitch    = check.Check{Name: "nsswitch", Class: check.Login, Run: checkNsswitch}
	Session     = check.Check{Name: "login", Class: check.Login, Run: checkLogin}
)
