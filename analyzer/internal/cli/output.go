package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"

	"golang.org/x/term"
)

// color is the parameter of an SGR escape sequence.
type color string

// These read well on a bare Linux console, which has no faint text.
const (
	bold   color = "1"
	red    color = "31"
	green  color = "32"
	yellow color = "33"
	cyan   color = "36"
)

// output is stdout, buffered and perhaps paged. The first write error sticks,
// and is reported by close.
type output struct {
	*bufio.Writer
	terminal bool
	colored  bool
	width    int // of a terminal, else zero

	pagerCommand string // started at the first write
	pager        *exec.Cmd
	pagerInput   io.WriteCloser
	// afterPager holds remarks, which the pager would paint over.
	afterPager []string
}

func newOutput() *output {
	o := &output{terminal: isTerminal(os.Stdout)}
	o.Writer = bufio.NewWriterSize(writerFunc(o.write), 32<<10)
	if o.terminal {
		if o.width, _, _ = term.GetSize(int(os.Stdout.Fd())); o.width == 0 {
			o.width = 80 // a serial console does not know
		}
	}
	return o
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(data []byte) (int, error) { return f(data) }

func (s *session) chooseColors() {
	auto := s.out.terminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	s.out.colored = !s.JSON && (s.Color == "always" || s.Color == "auto" && auto)
}

// page sends what follows through $PAGER, or less, if stdout is a terminal.
func (s *session) page() {
	if !s.out.terminal || s.NoPager || s.JSON || os.Getenv("TERM") == "dumb" {
		return
	}
	command, set := os.LookupEnv("PAGER")
	if _, err := exec.LookPath("less"); !set && err == nil {
		command = "less"
	}
	s.out.pagerCommand = command
}

func (o *output) write(data []byte) (int, error) {
	if o.pagerCommand != "" {
		o.startPager()
	}
	if o.pager != nil {
		return o.pagerInput.Write(data)
	}
	return os.Stdout.Write(data)
}

// startPager leaves the output on stdout if the pager cannot be run, as on a damaged system.
func (o *output) startPager() {
	pager := exec.Command("/bin/sh", "-c", o.pagerCommand+" || [ $? -lt 126 ] || exec cat")
	o.pagerCommand = ""
	pager.Stdout, pager.Stderr = os.Stdout, os.Stderr
	pager.Env = append([]string{"LESS=FRX"}, os.Environ()...)
	if os.Getenv("SUDO_USER") != "" {
		pager.Env = append(pager.Env, "LESSSECURE=1") // leave to read history is not leave to a root shell
	}
	input, err := pager.StdinPipe()
	if err == nil && pager.Start() == nil {
		signal.Notify(make(chan os.Signal, 1), os.Interrupt) // Ctrl-C is the pager's
		o.pager, o.pagerInput = pager, input
	}
}

func (o *output) close() error {
	err := o.Flush()
	if o.pager != nil {
		o.pagerInput.Close()
		_ = o.pager.Wait() // how a person leaves the pager is no error of ours
	}
	o.pager, o.pagerCommand = nil, ""
	for _, line := range o.afterPager {
		o.remark(line)
	}
	o.afterPager = nil
	return err
}

// remark writes a line to stderr, after all that has been printed so far.
func (o *output) remark(line string) {
	if o.Flush(); o.pager != nil {
		o.afterPager = append(o.afterPager, line)
		return
	}
	if isTerminal(os.Stderr) {
		line = o.fold(line)
	}
	fmt.Fprintln(os.Stderr, untied(line))
}

// failed returns the error, such as a closed pager, after which there is no use in going on.
func (o *output) failed() error {
	_, err := o.Write(nil)
	return err
}

// line prints one line. The caller has made users' text printable.
func (o *output) line(format string, args ...any) {
	fmt.Fprintf(o, format+"\n", args...)
}

// say is line for a sentence, which may be too long for a terminal.
func (o *output) say(format string, args ...any) { o.line("%s", o.fold(fmt.Sprintf(format, args...))) }

func (o *output) paint(c color, text string) string {
	if !o.colored || c == "" || text == "" {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
}

// printJSON prints one of this package's report structs as a line.
func printJSON[Report any](o *output, report Report) {
	encoder := json.NewEncoder(o)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(report) // a write error sticks in o
}

// newPlainOutput returns an output that writes to w as it would into a pipe.
func newPlainOutput(w io.Writer) *output { return &output{Writer: bufio.NewWriter(w)} }
