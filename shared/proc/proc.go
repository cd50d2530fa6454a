// Package proc reads what the running kernel says of a process, and of its boot. See proc(5).
package proc

import (
	"fmt"
	"math"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// NameLimit is the length at which the kernel cuts a process's name short.
const NameLimit = 15

// Stat is part of /proc/PID/stat.
type Stat struct {
	// Name is that of the file last executed, so a script's rather than its
	// interpreter's, unless the process has renamed itself.
	Name     string
	Parent   int
	Terminal Terminal
	// Forked is set while the process has executed nothing since it was forked.
	Forked bool
	// Zombie is set once it has exited, until its parent takes notice.
	Zombie bool
	// Started, in ticks since boot, tells apart processes that had the same pid.
	Started uint64
}

// ParseStat reports false unless text is a whole line of /proc/PID/stat.
func ParseStat(text string) (Stat, bool) {
	const (
		stateField, parentField, terminalField, flagsField, startedField = 3, 4, 7, 9, 22

		forkedWithoutExec = 0x40 // PF_FORKNOEXEC
	)
	// The name may hold anything, parentheses too.
	begin, end := strings.IndexByte(text, '('), strings.LastIndexByte(text, ')')
	if begin < 0 || end < begin {
		return Stat{}, false
	}
	stat := Stat{Name: strings.Clone(text[begin+1 : end])}
	position := 2 // of the name, counting fields from 1 as proc(5) does
	for field := range strings.FieldsSeq(text[end+1:]) {
		number, _ := strconv.ParseInt(field, 10, 64) // those that matter are numbers
		position++
		switch position {
		case stateField:
			stat.Zombie = field == "Z"
		case parentField:
			stat.Parent = int(number)
		case terminalField:
			stat.Terminal = Terminal(number)
		case flagsField:
			stat.Forked = number&forkedWithoutExec != 0
		case startedField:
			stat.Started = uint64(number)
			return stat, true
		}
	}
	return Stat{}, false
}

// Terminal is the device number of a controlling terminal, or zero for none.
type Terminal uint32

// Name returns the terminal's path below /dev, such as "pts/3", or "".
func (t Terminal) Name() string {
	const ptsMajor = 136
	switch major, minor := unix.Major(uint64(t)), unix.Minor(uint64(t)); {
	case t == 0:
		return ""
	case major == ptsMajor:
		return fmt.Sprint("pts/", minor)
	default:
		path, _ := filepath.EvalSymlinks(fmt.Sprintf("/dev/char/%d:%d", major, minor)) // udev's, if there is one
		return strings.TrimPrefix(path, "/dev/")
	}
}

// Login is the user who logged in to start a process, which sudo and su do not
// change. The zero Login is nobody, as for a service.
type Login struct {
	UID   uint32 `json:"uid"`
	Known bool   `json:"known"`
}

// ParseLogin reads the text of /proc/PID/loginuid.
func ParseLogin(text string) Login {
	uid, err := strconv.ParseUint(text, 10, 32)
	if err != nil || uid == math.MaxUint32 {
		return Login{}
	}
	return Login{uint32(uid), true}
}
