// Package boot holds the checks for what would stop a machine on its way to a
// login prompt: its boot loader, its disks and mounts, and its units.
//
// A device or a file counts as absent only if it would be in view.
package boot

import "smartconfig/analyzer/internal/check"

// The checks.
var (
	Units        = check.Check{Name: "units", Class: check.Boot, Run: checkUnits}
	Loader       = check.Check{Name: "boot-loader", Class: check.Boot, Run: checkBootLoaders}
	Target       = check.Check{Name: "boot-target", Class: check.Boot, Run: checkBootTarget}
	GRUBDefaults = check.Check{Name: "grub-defaults", Class: check.Boot, Run: checkGRUBDefaults}
	Fstab        = check.Check{Name: "fstab", Class: check.Boot, Run: checkFstab}
	Crypttab     = check.Check{Name: "crypttab", Class: check.Boot, Run: checkCrypttab}
)
