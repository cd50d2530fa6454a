package author

import (
	"errors"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"smartconfig/shared/proc"
)

// identity tells a process from every other in this boot.
type identity struct {
	pid     int
	started uint64
}

// procDir is an open /proc/PID. It stays with its process even if the pid is
// used again. Once that process is gone, everything in it reads as empty.
//
// It makes plain system calls, since each microsecond loses some writers.
type procDir int

// checkProc makes sure that /proc knows processes by the pids that events give.
func checkProc() error {
	if self, _ := os.Readlink("/proc/self"); self != strconv.Itoa(os.Getpid()) {
		return errors.New("/proc is missing, or is another pid namespace's")
	}
	return nil
}

func openProc(pid int) (procDir, bool) {
	fd, err := unix.Open("/proc/"+strconv.Itoa(pid), unix.O_PATH|unix.O_CLOEXEC, 0)
	return procDir(fd), err == nil
}

func (d procDir) close() { unix.Close(int(d)) }

// read returns as much of a file as anything here needs.
func (d procDir) read(name string) string {
	fd, err := unix.Openat(int(d), name, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return ""
	}
	defer unix.Close(fd)
	var buffer [2048]byte
	size, _ := unix.Read(fd, buffer[:])
	return string(buffer[:max(size, 0)])
}

func (d procDir) link(name string) string {
	var buffer [unix.PathMax]byte
	size, _ := unix.Readlinkat(int(d), name, buffer[:])
	return strings.TrimSuffix(string(buffer[:max(size, 0)]), " (deleted)")
}

func (d procDir) stat() (proc.Stat, bool) { return proc.ParseStat(d.read("stat")) }

func (d procDir) login() proc.Login { return proc.ParseLogin(d.read("loginuid")) }

// arguments leaves out the last of a very long command line, rather than give part of one.
func (d procDir) arguments() []string {
	words := strings.Split(d.read("cmdline"), "\x00")
	return words[:len(words)-1]
}

// startedByRoot goes by the real uid, which a setuid program does not change.
func (d procDir) startedByRoot() bool { return strings.Contains(d.read("status"), "\nUid:\t0\t") }

func statOf(pid int) (proc.Stat, bool) {
	dir, ok := openProc(pid)
	if !ok {
		return proc.Stat{}, false
	}
	defer dir.close()
	return dir.stat()
}
