package health

import (
	"bytes"
	"fmt"
	"os"
)

// Suspended is the condition of a recorder that a signal has stopped. It keeps its
// claim and its last report, but records nothing. Read finds this out by itself.
const Suspended Kind = "suspended"

// suspended reports whether a process is stopped by a signal. One that a tracer
// holds is in another state, and is usually let go at once.
func suspended(pid int) bool {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)) // a rescue system may have no /proc
	return bytes.Contains(status, []byte("\nState:\tT"))
}
