package proc

import (
	"os"
	"strconv"
	"strings"
)

// Allocation is how far the kernel has got in handing out pids.
type Allocation struct {
	// Last is the pid that was handed out last. It is zero if /proc could not say.
	Last int
	// Forks counts the processes and threads made since boot.
	Forks int
}

// ReadAllocation returns the present Allocation.
func ReadAllocation() Allocation {
	load, _ := os.ReadFile("/proc/loadavg")
	stat, _ := os.ReadFile("/proc/stat")
	_, forks, _ := strings.Cut(string(stat), "\nprocesses ")
	forks, _, _ = strings.Cut(forks, "\n")
	count, err := strconv.Atoi(forks)
	fields := strings.Fields(string(load))
	if err != nil || len(fields) == 0 {
		return Allocation{}
	}
	last, _ := strconv.Atoi(fields[len(fields)-1])
	return Allocation{Last: last, Forks: count}
}

// MayHaveGivenOut reports whether a new process can have got pid between an
// earlier Allocation and this one. Pids rise until they wrap or are reset, and
// after that they have risen by less than the number of forks.
func (a Allocation) MayHaveGivenOut(pid int, since Allocation) bool {
	if a.Last == 0 || since.Last == 0 {
		return true
	}
	wentBack := a.Last-since.Last < a.Forks-since.Forks
	passed := since.Last < pid && pid <= a.Last
	return wentBack || passed
}
