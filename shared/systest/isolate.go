package systest

import (
	"fmt"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// init starts a test binary that runs as root again, in a mount namespace of its
// own. Its mounts then end with it, and no container that starts meanwhile gets
// a copy of one, which would keep a disk alive through Unmount and Reboot.
func init() {
	const marker = "SMARTCONFIG_TEST_ISOLATED"
	if os.Geteuid() != 0 || os.Getenv(marker) != "" {
		return
	}
	// Only this thread moves, and exec makes it the whole process.
	runtime.LockOSThread()
	self, err := os.Executable()
	if err != nil || unix.Unshare(unix.CLONE_NEWNS) != nil {
		return // the tests that mount will say what is lacking
	}
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		panic(fmt.Errorf("make the test's mounts private: %w", err))
	}
	err = unix.Exec(self, os.Args, append(os.Environ(), marker+"=1"))
	panic(fmt.Errorf("start the test again: %w", err)) // Exec returns only if it fails
}
