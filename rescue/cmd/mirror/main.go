// Mirror runs a program on several consoles at once, so that the rescue image
// need not ask whether the person is at the screen or on a serial line.
//
// Usage:
//
//	mirror PROGRAM [ARGUMENT]...
//
// The program gets one 80x24 terminal. Every console shows it, and any can type
// into it. $CONSOLES lists them by their names in /dev, with commas; those that
// the machine lacks are passed over.
package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// usualConsoles are the screen, the first serial port and Xen's console.
const usualConsoles = "tty1,ttyS0,hvc0"

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "mirror:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) == 0 {
		return errors.New("no program to run")
	}
	master, terminal, err := openTerminal()
	if err != nil {
		return fmt.Errorf("open terminal: %w", err)
	}
	var consoles []*os.File
	for name := range strings.SplitSeq(cmp.Or(os.Getenv("CONSOLES"), usualConsoles), ",") {
		console, err := openConsole("/dev/" + name)
		if err != nil {
			continue
		}
		consoles = append(consoles, console)
		go io.Copy(master, console) //nolint:errcheck // the other consoles go on
	}
	go show(master, consoles)

	program := exec.Command(args[0], args[1:]...)
	program.Stdin, program.Stdout, program.Stderr = terminal, terminal, terminal
	program.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	if err := program.Run(); err != nil {
		return fmt.Errorf("run %s: %w", args[0], err)
	}
	return nil
}

// show does not use io.MultiWriter, which gives up on all when one fails.
func show(master io.Reader, consoles []*os.File) {
	buffer := make([]byte, 4096)
	for {
		n, err := master.Read(buffer)
		if err != nil {
			return
		}
		for _, console := range consoles {
			_, _ = console.Write(buffer[:n])
		}
	}
}

// openTerminal follows pts(4).
func openTerminal() (master, terminal *os.File, err error) {
	master, err = os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		return nil, nil, err
	}
	fd := int(master.Fd())
	number, err := unix.IoctlGetUint32(fd, unix.TIOCGPTN)
	err = errors.Join(err,
		unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0),
		unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Row: 24, Col: 80}))
	if err != nil {
		return nil, nil, fmt.Errorf("set up /dev/ptmx: %w", err)
	}
	terminal, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	return master, terminal, err
}

// openConsole makes a console pass bytes as they are, at the boot menu's speed.
// It waits for no carrier and no flow control, so an unplugged line stalls nothing.
func openConsole(path string) (*os.File, error) {
	fd, err := unix.Open(path, unix.O_RDWR|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	raw := unix.Termios{Cflag: unix.B115200 | unix.CS8 | unix.CREAD | unix.CLOCAL}
	raw.Cc[unix.VMIN] = 1
	// A serial port that is not fitted opens, and fails here.
	if err := unix.IoctlSetTermios(fd, unix.TCSETS, &raw); err != nil {
		unix.Close(fd)
		return nil, err
	}
	return os.NewFile(uintptr(fd), path), nil
}
