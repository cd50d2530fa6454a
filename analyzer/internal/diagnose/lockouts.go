package diagnose

import (
	"strings"

	"smartconfig/analyzer/internal/boots"
	"smartconfig/analyzer/internal/check"
	"smartconfig/shared/sysroot"
)

// Lockouts returns the blockers that a boot can finish in spite of. Of the others,
// such as those of fstab, the boot itself is the better judge.
func Lockouts(root *sysroot.Root) (lockouts []boots.Lockout) {
	for _, f := range check.New(root).Lockouts() {
		// A boot is stored as JSON, which would not give other bytes back.
		lockouts = append(lockouts, boots.Lockout{ID: f.ID, Path: strings.ToValidUTF8(f.Path, "?")})
	}
	return lockouts
}
