package term

import (
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
)

// Progress shows on stderr how far some work has come, once that has taken a
// second and if stderr is a terminal. It is safe for concurrent use.
type Progress struct {
	shown bool

	mu    sync.Mutex
	label string
	began time.Time
	bar   *progressbar.ProgressBar // nil until the work has taken long enough
}

// NewProgress returns a Progress that shows nothing unless wanted is set.
func NewProgress(wanted bool) *Progress { return &Progress{shown: wanted && isTerminal(os.Stderr)} }

// Set says that so many things of a total are done. The total is -1 if it is
// not known. A new label starts a new bar.
func (p *Progress) Set(label string, done, total int64) {
	if !p.shown {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if label != p.label {
		p.clear()
		p.label = label
		p.began = time.Now()
	}
	if time.Since(p.began) < time.Second {
		return
	}
	if p.bar == nil {
		p.bar = newBar(label, total)
	}
	_ = p.bar.Set64(done) // A bar that cannot be drawn is no reason to stop.
}

func newBar(label string, total int64) *progressbar.ProgressBar {
	return progressbar.NewOptions64(total,
		progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetDescription(label),
		progressbar.OptionShowCount(),
		progressbar.OptionClearOnFinish(),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionSetWidth(20),
		progressbar.OptionSetTheme(progressbar.ThemeASCII),
		progressbar.OptionSpinnerType(9),
	)
}

// End clears the bar. The Progress can be used again afterwards.
func (p *Progress) End() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.clear()
}

func (p *Progress) clear() {
	if p.bar != nil {
		_ = p.bar.Finish()
	}
	p.bar = nil
	p.label = ""
}
