package cli

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
)

// confirm asks a question on the terminal. Without one, only --yes goes on.
func (s *session) confirm(question string) error {
	if !isTerminal(os.Stdin) {
		return hinted{errors.New("nothing was changed: without a terminal, this needs --yes"), s.again("--yes")}
	}
	s.out.Flush()
	fmt.Fprintf(os.Stderr, "%s [y/N] ", question)
	answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
	if answer = strings.ToLower(strings.TrimSpace(answer)); answer != "y" && answer != "yes" {
		return errors.New("nothing was changed")
	}
	return nil
}

// progress shows on a terminal how far work has come, once it has taken a
// second. It is safe for concurrent use.
type progress struct {
	label string
	shown bool // whether there is a terminal to show it on

	mu    sync.Mutex
	began time.Time
	done  int
	bar   *progressbar.ProgressBar
}

func (s *session) progress(label string) *progress {
	return &progress{label: label, shown: isTerminal(os.Stderr) && !s.JSON, began: time.Now()}
}

// add counts n more things done, of a total that is -1 if unknown.
func (p *progress) add(n, total int) {
	if !p.shown {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.done += n; p.bar == nil && time.Since(p.began) > time.Second {
		p.bar = progressbar.NewOptions(total, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetDescription(p.label),
			progressbar.OptionShowCount(), progressbar.OptionClearOnFinish(), progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionSetWidth(20), progressbar.OptionSetTheme(progressbar.ThemeASCII), progressbar.OptionSpinnerType(9))
	}
	if p.bar != nil {
		_ = p.bar.Set(p.done)
	}
}

// end clears the bar. The progress can be used again, and then starts afresh.
func (p *progress) end() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bar != nil {
		_ = p.bar.Finish()
	}
	p.bar, p.done, p.began = nil, 0, time.Now()
}
