package alert

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"smartconfig/shared/entry"
)

// Tell writes text to an author's terminal on the running machine, if that is
// still theirs. It may have been sudo's and be gone, and its number be someone
// else's: the text then goes to each terminal that the author does have.
func (b *Board) Tell(author entry.Author, text string) {
	uid, known := b.machine.Names().UID(author.User)
	if !known || !b.machine.Root.Live() {
		return
	}
	terminals := terminalsOf(uid)
	if used := "/dev/" + author.Terminal; slices.Contains(terminals, used) {
		terminals = []string{used}
	}
	for _, name := range terminals {
		// A terminal that is stopped or full loses the message, and holds nobody up.
		if fd, err := unix.Open(name, unix.O_WRONLY|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0); err == nil {
			_, _ = unix.Write(fd, []byte(strings.ReplaceAll(text, "\n", "\r\n")))
			unix.Close(fd)
		}
	}
}

// terminalsOf returns the terminals that a user owns, and that some process is attached to.
func terminalsOf(uid uint32) (names []string) {
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range processes {
		stat, _ := os.ReadFile(process + "/stat") // it may have ended
		name := terminalName(string(stat))
		var st unix.Stat_t
		if name == "" || slices.Contains(names, name) || unix.Lstat(name, &st) != nil || st.Uid != uid {
			continue
		}
		// Root also owns each terminal that is waiting for a login, and those that sudo makes.
		if login, _ := os.ReadFile(process + "/loginuid"); uid != 0 || string(login) == "0" {
			names = append(names, name)
		}
	}
	return names
}

// terminalName returns the controlling terminal in a line of /proc/PID/stat, or "".
func terminalName(stat string) string {
	const (
		ttyField = 4 // after the command's name, which may hold anything
		ptsMajor = 136
	)
	fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
	if len(fields) <= ttyField {
		return ""
	}
	device, _ := strconv.ParseUint(fields[ttyField], 10, 32)
	if device == 0 {
		return ""
	} else if unix.Major(device) == ptsMajor {
		return fmt.Sprint("/dev/pts/", unix.Minor(device))
	}
	name, _ := filepath.EvalSymlinks(fmt.Sprintf("/dev/char/%d:%d", unix.Major(device), unix.Minor(device)))
	return name
}
