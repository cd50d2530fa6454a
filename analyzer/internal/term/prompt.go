package term

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// ErrNoAnswer says that the input ended, the terminal went or the wait was cancelled.
var ErrNoAnswer = errors.New("no answer")

// CanAsk reports whether there is a person to answer a question.
func CanAsk() bool { return isTerminal(os.Stdin) }

// Ask puts a question on stderr, and returns the line that is typed, without
// the spaces around it. An answer may be typed before the question.
func (o *Output) Ask(ctx context.Context, question string) (string, error) {
	o.Flush()
	fmt.Fprint(os.Stderr, question, " ")
	line, err := readLine(ctx)
	return strings.TrimSpace(string(line)), err
}

// AskAfresh is Ask that drops what was typed before the question, so that no
// impatient key answers it.
func (o *Output) AskAfresh(ctx context.Context, question string) (string, error) {
	line, err := o.askWithout(ctx, question, 0)
	return strings.TrimSpace(string(line)), err
}

// AskSecret is AskAfresh without echo. It keeps the answer's spaces.
func (o *Output) AskSecret(ctx context.Context, question string) ([]byte, error) {
	defer fmt.Fprintln(os.Stderr)
	return o.askWithout(ctx, question, unix.ECHO)
}

// askWithout turns some of the terminal's local modes off for one answer.
func (o *Output) askWithout(ctx context.Context, question string, modes uint32) ([]byte, error) {
	o.Flush()
	usual, err := unix.IoctlGetTermios(unix.Stdin, unix.TCGETS)
	if err != nil {
		return nil, ErrNoAnswer
	}
	meanwhile := *usual
	meanwhile.Lflag &^= modes
	// TCSETSF also discards the input that is waiting.
	if err := unix.IoctlSetTermios(unix.Stdin, unix.TCSETSF, &meanwhile); err != nil {
		return nil, ErrNoAnswer
	}
	defer unix.IoctlSetTermios(unix.Stdin, unix.TCSETS, usual) //nolint:errcheck // it fails only if the terminal has gone
	fmt.Fprint(os.Stderr, question, " ")
	line, err := readLine(ctx)
	if err != nil {
		fmt.Fprintln(os.Stderr)
	}
	return line, err
}

func readLine(ctx context.Context) ([]byte, error) {
	typed := make(chan []byte, 1)
	go func() {
		defer close(typed)
		// A terminal gives one line to each read, so the buffer takes nothing that is meant for another program.
		line, err := bufio.NewReader(os.Stdin).ReadBytes('\n')
		if err != nil {
			return
		}
		typed <- bytes.TrimSuffix(line, []byte("\n"))
	}()
	select {
	case line, answered := <-typed:
		if !answered {
			return nil, ErrNoAnswer
		}
		return line, nil
	case <-ctx.Done():
		return nil, ErrNoAnswer
	}
}
