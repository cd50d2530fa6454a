package author

import (
	"path"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"smartconfig/recorder/internal/fanotify"
	"smartconfig/shared/entry"
)

// A process is first seen only after its first event, and by then it may have
// executed another program. The kernel does not say when it did. So the program
// that is seen is believed to be behind that event only on the evidence in this file.

// What a program can do to a file.
const (
	writes       fanotify.Mask = unix.FAN_CREATE | unix.FAN_MODIFY
	replacements               = anyChange
	retouches    fanotify.Mask = unix.FAN_ATTRIB
)

// tool is a program whose arguments tell what it does. None executes another in its place.
type tool struct {
	// operands is what it does to each file that it is given.
	operands fanotify.Mask
	// destination, if set, is what it does to the last one instead.
	destination fanotify.Mask
	// unsure has the first letters of the options after which it may leave a file as it is.
	unsure string
}

// tools includes editors, which do nothing for certain, but do open the file that they are given.
var tools = map[string]tool{
	"mv":      {operands: departures, destination: replacements, unsure: "ntu"},
	"cp":      {destination: replacements, unsure: "ntu"},
	"install": {destination: replacements, unsure: "Ccdt"},
	"ln":      {destination: arrivals | departures, unsure: "t"},
	"tee":     {operands: writes, unsure: "a"},
	"mkdir":   {operands: unix.FAN_CREATE | retouches},
	"touch":   {operands: unix.FAN_CREATE},

	"truncate": {operands: writes},

	"rm": {operands: departures}, "rmdir": {operands: departures}, "unlink": {operands: departures},

	"chmod": {operands: retouches}, "chown": {operands: retouches}, "chgrp": {operands: retouches},
	"chcon": {operands: retouches}, "setfacl": {operands: retouches}, "setfattr": {operands: retouches},

	"ed": {}, "ex": {}, "vi": {}, "vim": {}, "nvim": {}, "nano": {}, "emacs": {}, "editor": {},
}

// temporaryNames has, for some programs, a part of the name of the file that each
// makes before it changes anything. An event on that name shows that the program
// was running by then. None executes another in its place.
var temporaryNames = map[string]string{
	"sed": "sed", "vi": ".sw", "vim": ".sw", "editor": ".sw", "visudo": ".tmp", "postconf": ".tmp",
	"dpkg": ".dpkg-", "update-alternat": ".dpkg-", "rpm": ";", "apk": ".apk.",
	"useradd": ".lock", "usermod": ".lock", "userdel": ".lock", "groupadd": ".lock", "groupmod": ".lock",
	"groupdel": ".lock", "gpasswd": ".lock", "chage": ".lock", "chsh": ".lock", "chfn": ".lock",
	"passwd": "nshadow", "chpasswd": "nshadow",
}

// staysItself reports whether a program is known never to execute another in its place.
func staysItself(name string) bool {
	_, isTool := tools[name]
	return isTool || temporaryNames[name] != ""
}

// isTemporaryOf reports whether a file's name is one that a program makes for its own work.
func isTemporaryOf(program, name string) bool {
	part := temporaryNames[program]
	return part != "" && strings.Contains(name, part)
}

// order is what a program's arguments tell it to do to one host path.
type order struct {
	path string
	// tree extends the order to everything below the path.
	tree    bool
	changes fanotify.Mask
}

func (o order) covers(hostPath string) bool {
	if o.tree {
		return entry.Within(hostPath, o.path)
	}
	return hostPath == o.path
}

// orders reads a tool's arguments. resolve makes a path absolute.
func (t tool) orders(arguments []string, resolve func(string) string) []order {
	var operands []string
	var options string
	for _, word := range arguments {
		switch {
		case strings.HasPrefix(word, "--") && len(word) > 2:
			options += word[2:3]
		case strings.HasPrefix(word, "-"):
			options += word[1:]
		default:
			operands = append(operands, resolve(word))
		}
	}
	if len(operands) == 0 {
		return nil
	}
	var orders []order
	if t.destination != 0 {
		destination := operands[len(operands)-1]
		operands = operands[:len(operands)-1]
		orders = append(orders, order{path: destination, changes: t.destination})
		for _, source := range operands {
			orders = append(orders, order{path: path.Join(destination, path.Base(source)), tree: true, changes: t.destination})
		}
	}
	for _, operand := range operands {
		orders = append(orders, order{path: operand, tree: strings.ContainsAny(options, "rR"), changes: t.operands})
	}
	if strings.ContainsAny(options, t.unsure) {
		for i := range orders {
			orders[i].changes = 0
		}
	}
	return orders
}

// shells write files with no program of their own, and often become the next
// program at once: sh -c 'echo >file; service reload' does.
var shells = []string{"sh", "bash", "dash", "ash", "zsh", "ksh", "mksh", "fish", "csh", "tcsh"}

// shellOrders reads a shell's command line. A login shell is started by login,
// sshd or sudo, which write nothing in its process first, so any redirection is its own.
func shellOrders(words []string, resolve func(string) string) []order {
	if strings.HasPrefix(words[0], "-") {
		return []order{{path: "/", tree: true, changes: writes}}
	}
	flag := slices.IndexFunc(words, func(word string) bool { return strings.HasPrefix(word, "-") && strings.HasSuffix(word, "c") })
	if flag < 0 || flag+1 == len(words) {
		return nil
	}
	var orders []order
	for _, after := range strings.Split(words[flag+1], ">")[1:] {
		target := strings.TrimLeft(after, " '\"")
		if end := strings.IndexAny(target, " \t\n;&|<()'\""); end >= 0 {
			target = target[:end]
		}
		if target != "" {
			orders = append(orders, order{path: resolve(target), changes: writes})
		}
	}
	return orders
}
