package proc

import (
	"os"
	"strings"
	"sync"
)

// BootID returns the kernel's id for the boot that is under way.
var BootID = sync.OnceValues(func() (string, error) {
	id, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return strings.TrimSpace(string(id)), err
})
