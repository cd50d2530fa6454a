package proc

import (
	"fmt"
	"os"
	"strings"
	"sync"
)

// BootID returns the kernel's id for the boot that is under way.
var BootID = sync.OnceValues(func() (string, error) {
	id, err := os.ReadFile("/proc/sys/kernel/random/boot_id")
	if err != nil {
		return "", fmt.Errorf("identify this boot: %w", err)
	}
	return strings.TrimSpace(string(id)), nil
})
