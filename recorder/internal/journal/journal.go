// Package journal writes the recorder's log. Every message is one printable
// line, and logging never blocks: if nobody reads, lines are dropped and counted.
package journal

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"smartconfig/shared/printable"
)

// Priority is a syslog priority: the lower, the louder.
type Priority uint8

// The priorities.
const (
	Error   Priority = 3
	Warning Priority = 4
	Notice  Priority = 5
	Info    Priority = 6
)

// Config bounds the log.
type Config struct {
	// Burst is how many entries get a line of their own at once, and Interval
	// earns one more. The rest are summarised.
	Burst    int
	Interval time.Duration
	// Buffer is how many bytes may wait for a slow reader.
	Buffer int
	// Patience is how long Close waits for them to be read.
	Patience time.Duration
}

// Journal is a log. It is safe for concurrent use.
type Journal struct {
	config   Config
	out      io.Writer
	prefixed bool
	writing  sync.WaitGroup

	mu      sync.Mutex
	waiting []byte
	dropped int
	busy    bool // a goroutine is writing
}

// New returns a journal whose lines start with their priority, as journald
// expects, if prefixed is set, and with the time otherwise.
func New(out io.Writer, prefixed bool, config Config) *Journal {
	return &Journal{config: config, out: out, prefixed: prefixed}
}

// Connected reports whether file leads to journald. The variable alone does not
// tell, since it is inherited by programs whose output was redirected.
func Connected(file *os.File) bool {
	var st unix.Stat_t
	return unix.Fstat(int(file.Fd()), &st) == nil && os.Getenv("JOURNAL_STREAM") == fmt.Sprintf("%d:%d", st.Dev, st.Ino)
}

// Logf logs one line.
func (j *Journal) Logf(priority Priority, format string, args ...any) {
	j.add(j.format(priority, fmt.Sprintf(format, args...)))
}

// Fail logs the error that ends the program. Like any command's, it has no timestamp.
func (j *Journal) Fail(text string) {
	if j.prefixed {
		j.Logf(Error, "%s", text)
	} else {
		j.add(printable.Line(text) + "\n")
	}
}

func (j *Journal) add(line string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if len(j.waiting) >= j.config.Buffer {
		j.dropped++
		return
	}
	j.waiting = append(j.waiting, line...)
	if !j.busy {
		j.busy = true
		j.writing.Go(j.write)
	}
}

func (j *Journal) format(priority Priority, text string) string {
	if j.prefixed {
		return fmt.Sprintf("<%d>%s\n", priority, printable.Line(text))
	}
	return time.Now().Format("2006-01-02T15:04:05.000Z07:00 ") + printable.Line(text) + "\n"
}

func (j *Journal) write() {
	for lines := j.take(); len(lines) > 0; lines = j.take() {
		_, _ = j.out.Write(lines) // there is nowhere else to say that this failed
	}
}

func (j *Journal) take() []byte {
	j.mu.Lock()
	defer j.mu.Unlock()
	lines := j.waiting
	if j.dropped > 0 {
		lines = append(lines, j.format(Warning, "the log was not being read: dropped "+Count(j.dropped, "line", "lines"))...)
	}
	j.waiting = nil
	j.dropped = 0
	j.busy = len(lines) > 0
	return lines
}

// Close waits a little for the last lines to be written. Nothing may be logged afterwards.
func (j *Journal) Close() {
	written := make(chan struct{})
	go func() {
		j.writing.Wait()
		close(written)
	}()
	select {
	case <-written:
	case <-time.After(j.config.Patience):
	}
}

// Count returns a number with its noun.
func Count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

// Some names the first few of a list, and counts the rest.
func Some(names []string) string {
	const named = 3
	text := ""
	for i, name := range names {
		switch {
		case i == named:
			return fmt.Sprintf("%s and %d more", text, len(names)-named)
		case i > 0:
			text += ", "
		}
		text += name
	}
	return text
}
