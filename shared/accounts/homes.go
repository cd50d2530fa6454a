package accounts

import (
	"path"
	"slices"
	"strings"

	"smartconfig/shared/conftext"
)

// LoginHomes returns the home directories of the accounts that can log in: absolute, clean,
// sorted and without duplicates.
func LoginHomes(passwd []byte) []string {
	var homes []string
	for _, account := range identities(passwd) {
		home := strings.TrimRightFunc(account.Field(5), conftext.IsBlank)
		shell := strings.TrimRightFunc(account.Field(6), conftext.IsBlank)
		if isLoginShell(shell) && path.IsAbs(home) && !strings.Contains(home, "\x00") {
			homes = append(homes, path.Clean(home))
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
