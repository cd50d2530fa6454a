//go:build vm

package qemu

import (
	"flag"
	"io"
	"os"
	"regexp"
	"strings"
	"sync"
	"time"

	"smartconfig/shared/systest"
)

// patience is for building an initramfs under emulation, with a small share of one core.
const patience = 15 * time.Minute

var watch = flag.Bool("watch", false, "copy each guest's console to stderr")

// console is all that a guest has printed.
type console struct {
	mu   sync.Mutex
	raw  []byte
	seen int // how much of the text has been awaited
}

func (c *console) Write(data []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.raw = append(c.raw, data...)
	if *watch {
		return os.Stderr.Write(data)
	}
	return len(data), nil
}

// unseen returns the text, without control sequences, that no wait has passed.
func (c *console) unseen(controls *regexp.Regexp) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return string(controls.ReplaceAll(c.raw, nil)[c.seen:])
}

// Await waits for the console to match a pattern, and returns all that it has
// printed from the last match to the end of this one.
func (g *Guest) Await(pattern string) string {
	g.t.Helper()
	wanted := regexp.MustCompile(pattern)
	controls := regexp.MustCompile(`\x1b(\[[0-9;?=!]*[a-zA-Z]?)?|[\r\x00]`)
	for deadline := time.Now().Add(patience); ; time.Sleep(100 * time.Millisecond) {
		ended := g.hasEnded() // before the text is read, which is then complete if this is true
		text := g.console.unseen(controls)
		if match := wanted.FindStringIndex(text); match != nil {
			g.console.seen += match[1]
			return text[:match[1]]
		}
		if ended || time.Now().After(deadline) {
			g.t.Fatalf("the console never showed %q, but:\n%s", pattern, text)
		}
	}
}

func (g *Guest) hasEnded() bool {
	select {
	case <-g.ended:
		return true
	default:
		return false
	}
}

// AwaitEnd waits until the guest has powered off, or tried to reboot.
func (g *Guest) AwaitEnd() {
	g.t.Helper()
	select {
	case <-g.ended:
	case <-time.After(patience):
		g.t.Fatalf("the guest is still running:\n%s", g.Await(`(?s).*`))
	}
}

// Send sends keys down the serial line.
func (g *Guest) Send(keys string) {
	g.t.Helper()
	_, err := io.WriteString(g.keyboard, keys)
	systest.Must(g.t, err)
}

// Answer waits for a question, types a line, and returns what led up to it.
func (g *Guest) Answer(question, line string) string {
	g.t.Helper()
	text := g.Await(question)
	g.Send(line + "\r")
	return text
}

// Run runs a one-line command in the shell that is on the console, and returns
// its output. It must succeed.
func (g *Guest) Run(command string) string {
	g.t.Helper()
	// The quotes keep the shell's echo of the line from matching.
	g.Send(`echo "<"begin; ` + command + `; echo "<"end $?.` + "\r")
	g.Await(`<begin\n`)
	output, status, _ := strings.Cut(g.Await(`<end \d+\.`), "<end ")
	if status != "0." {
		g.t.Fatalf("%s: exit status %s\n%s", command, status, output)
	}
	return output
}
