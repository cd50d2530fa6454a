package alert

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"smartconfig/shared/entry"
	"smartconfig/shared/proc"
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
		fd, err := unix.Open(name, unix.O_WRONLY|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
		if err != nil {
			continue
		}
		_, _ = unix.Write(fd, []byte(strings.ReplaceAll(text, "\n", "\r\n")))
		unix.Close(fd)
	}
}

// terminalsOf returns the terminals that a user owns, and that some process is attached to.
func terminalsOf(uid uint32) (names []string) {
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range processes {
		text, _ := os.ReadFile(process + "/stat") // it may have ended
		stat, _ := proc.ParseStat(string(text))
		name := "/dev/" + stat.Terminal.Name()
		var st unix.Stat_t
		if name == "/dev/" || slices.Contains(names, name) || unix.Lstat(name, &st) != nil || st.Uid != uid {
			continue
		}
		// Root also owns each terminal that is waiting for a login, and those that sudo makes.
		if login, _ := os.ReadFile(process + "/loginuid"); uid != 0 || string(login) == "0" {
			names = append(names, name)
		}
	}
	return names
}
