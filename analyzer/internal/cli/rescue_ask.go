package cli

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

func (r *rescue) ask(question string) (string, error) {
	answer, err := r.readAnswer(question, 0)
	return strings.TrimSpace(string(answer)), err
}

// agrees has no default, so that a stray Enter neither runs nor skips anything.
func (r *rescue) agrees(question string) (bool, error) {
	for {
		answer, err := r.ask(question + " Type y or n:")
		switch answer = strings.ToLower(answer); {
		case err != nil, answer == "n", answer == "no":
			return false, err
		case answer == "y", answer == "yes":
			return true, nil
		}
	}
}

func (r *rescue) askSecret(question string) ([]byte, error) {
	defer fmt.Fprintln(os.Stderr)
	return r.readAnswer(question, unix.ECHO)
}

// readAnswer reads a line with some of the terminal's modes off. It gives up at a
// signal or at the end of input. What was typed before the question is dropped, so
// that no impatient key answers it.
func (r *rescue) readAnswer(question string, modesOff uint32) ([]byte, error) {
	r.out.Flush()
	usual, err := unix.IoctlGetTermios(unix.Stdin, unix.TCGETS)
	if err != nil {
		return nil, errInterrupted // the terminal has gone
	}
	meanwhile := *usual
	meanwhile.Lflag &^= modesOff
	if err := unix.IoctlSetTermios(unix.Stdin, unix.TCSETSF, &meanwhile); err != nil {
		return nil, errInterrupted
	}
	defer unix.IoctlSetTermios(unix.Stdin, unix.TCSETS, usual) //nolint:errcheck // it fails only if the terminal has gone
	fmt.Fprint(os.Stderr, question, " ")

	typed := make(chan []byte, 1)
	go func() {
		defer close(typed)
		// A terminal gives one line to a read, so the buffer takes nothing that is meant for another program.
		if line, err := bufio.NewReader(os.Stdin).ReadBytes('\n'); err == nil {
			typed <- bytes.TrimSuffix(line, []byte("\n"))
		}
	}()
	select {
	case line, ok := <-typed:
		if ok {
			return line, nil
		}
	case <-r.interrupted.Done():
	}
	fmt.Fprintln(os.Stderr)
	return nil, errInterrupted
}
