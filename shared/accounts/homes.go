package accounts

import (
	"path"
	"slices"
	"strings"
)

// LoginHomes returns the home directories of the accounts that can log in: absolute, clean,
// sorted and without duplicates.
func LoginHomes(passwd []byte) []string {
	var homes []string
	for account := range records(passwd) {
		if isLoginShell(account.shell) && path.IsAbs(account.home) && !strings.Contains(account.home, "\x00") {
			homes = append(homes, path.Clean(account.home))
		}
	}
	slices.Sort(homes)
	return slices.Compact(homes)
}

// isLoginShell is true of an empty shell too, which means /bin/sh.
func isLoginShell(shell string) bool {
	switch path.Base(shell) {
	case "nologin", "false", "sync", "halt", "shutdown":
		return false
	}
	return true
}
