package disks

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
)

// toolError is a tool's failure, in its own last words.
type toolError struct {
	status  int
	message string
}

func (e *toolError) Error() string { return e.message }

// exitedWith reports whether err is a tool's exit with a status.
func exitedWith(err error, status int) bool {
	failure, ok := errors.AsType[*toolError](err)
	return ok && failure.status == status
}

// run runs a stock tool, and returns its output.
func run(program string, args ...string) (string, error) { return runWithInput(nil, program, args...) }

func runWithInput(input []byte, program string, args ...string) (string, error) {
	var complaints strings.Builder
	tool := exec.Command(program, args...)
	tool.Stdin, tool.Stderr = bytes.NewReader(input), &complaints
	tool.Env = append(os.Environ(), "LC_ALL=C", "LVM_SUPPRESS_FD_WARNINGS=1")
	// Out of Ctrl-C's reach, so that each step is either done and known, or not done.
	tool.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	output, err := tool.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		text := strings.TrimSpace(complaints.String())
		last := strings.TrimSpace(text[strings.LastIndexByte(text, '\n')+1:])
		err = &toolError{exit.ExitCode(), cmp.Or(last, program+": "+exit.Error())}
	} else if errors.Is(err, exec.ErrNotFound) {
		err = fmt.Errorf("%s is not installed", program)
	}
	return string(output), err
}

// parseTags reads the KEY=value lines of blkid's and mdadm's export formats.
func parseTags(output string) map[string]string {
	tags := map[string]string{}
	for line := range strings.Lines(output) {
		key, escaped, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		var value []byte
		for i := 0; i < len(escaped); i++ {
			if escaped[i] == '\\' && i+1 < len(escaped) {
				i++
			}
			value = append(value, escaped[i])
		}
		tags[key] = string(value)
	}
	return tags
}
