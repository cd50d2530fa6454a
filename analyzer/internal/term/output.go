// Package term is the terminal: paging, colour, line breaking, prompts and
// progress. It knows nothing of what is being shown.
//
// Text is broken to fit only on a terminal. In a pipe each line stays whole, so
// that it can be searched. Callers make users' text printable before it gets here.
package term

import (
	"bufio"
	"fmt"
	"io"
	"os"

	"golang.org/x/term"
)

// consoleWidth is assumed of a terminal that does not know its own, as a serial one does not.
const consoleWidth = 80

// Output is buffered text on its way to a person or a pipe. The first write
// error is kept, and Flush returns it.
type Output struct {
	*bufio.Writer
	terminal bool
	colored  bool
	width    int // zero if lines are never broken

	// pager is nil unless Page was called.
	pager *pager
	// heldRemarks wait for the pager to end, since it would paint over them.
	heldRemarks []string
}

// Stdout returns the program's standard output.
func Stdout(colors ColorMode) *Output {
	o := &Output{terminal: isTerminal(os.Stdout)}
	o.Writer = bufio.NewWriterSize(writerFunc(o.write), 32<<10)
	o.colored = colors.appliesTo(o.terminal)
	if !o.terminal {
		return o
	}
	o.width, _, _ = term.GetSize(int(os.Stdout.Fd()))
	if o.width == 0 {
		o.width = consoleWidth
	}
	return o
}

// Plain returns an Output that writes to w as it would into a pipe.
func Plain(w io.Writer) *Output { return &Output{Writer: bufio.NewWriter(w)} }

// Console is Plain for text that will be shown on a terminal of which nothing is known.
func Console(w io.Writer) *Output { return &Output{Writer: bufio.NewWriter(w), width: consoleWidth} }

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(data []byte) (int, error) { return f(data) }

func (o *Output) write(data []byte) (int, error) {
	if o.pager != nil {
		return o.pager.Write(data)
	}
	return os.Stdout.Write(data)
}

// IsTerminal reports whether a person is looking at the output.
func (o *Output) IsTerminal() bool { return o.terminal }

// Width returns the columns at which lines are broken, or zero if they are not.
func (o *Output) Width() int { return o.width }

// Page sends what follows through the person's pager, if the output is a terminal.
func (o *Output) Page() {
	if o.terminal && !isDumb() {
		o.pager = &pager{command: pagerCommand()}
	}
}

// Finish writes out what is buffered, and waits for the person to leave the
// pager. The Output can be used again afterwards.
func (o *Output) Finish() error {
	err := o.Flush()
	if o.pager != nil {
		o.pager.wait()
		o.pager = nil
		o.Reset(writerFunc(o.write)) // A pager that was left early is no fault of later output.
	}
	for _, line := range o.heldRemarks {
		o.Remark(line)
	}
	o.heldRemarks = nil
	return err
}

// Remark writes a line to stderr, after all that has been printed so far.
func (o *Output) Remark(line string) {
	o.Flush()
	if o.pager != nil && o.pager.running() {
		o.heldRemarks = append(o.heldRemarks, line)
		return
	}
	if isTerminal(os.Stderr) {
		line = o.fold(line)
	}
	fmt.Fprintln(os.Stderr, Untied(line))
}

// Failed returns the write error, such as a closed pager's, after which there is no use in going on.
func (o *Output) Failed() error {
	_, err := o.Write(nil)
	return err
}

// Line prints one line as it is.
func (o *Output) Line(format string, args ...any) {
	fmt.Fprintf(o, format+"\n", args...)
}

// Say prints a sentence, which is broken between words if it is too long for the terminal.
func (o *Output) Say(format string, args ...any) {
	o.Line("%s", o.fold(fmt.Sprintf(format, args...)))
}
