package health

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"time"

	"smartconfig/shared/printable"
	"smartconfig/shared/store"
	"smartconfig/shared/sysroot"
)

const (
	fileName = store.HealthFile
	fileSize = 16 << 10
	// maxDetail leaves room for every kind of condition, however JSON escapes it.
	maxDetail = 240
	// patience is for a write that is under way, or a recorder that is just starting.
	patience = time.Second
)

var errTorn = errors.New("it fails its checksum")

// Publisher writes the reports of one recorder.
type Publisher struct {
	Home      store.Home
	published []byte
}

// Claim makes this process the home's one recorder. The last one's report is
// replaced first, or a reader would take that one's scan for this one's.
func (p *Publisher) Claim(first Report) (release func(), err error) {
	p.published = nil
	return p.Home.ClaimRecorder(func() { _ = p.Publish(first) }) // a later one is tried again
}

// Publish writes report, unless it is what was last written. It leaves nothing
// open and syncs nothing: a report means nothing after a reboot.
func (p *Publisher) Publish(report Report) error {
	text := encode(report)
	if bytes.Equal(text, p.published) {
		return nil
	}
	// A file in a home without a store would keep one from being made there.
	if err := p.Home.Check(); err != nil {
		return err
	}
	if err := writeFile(filepath.Join(p.Home.Dir, fileName), text); err != nil {
		return fmt.Errorf("publish the recorder's report: %w", err)
	}
	p.published = text
	return nil
}

// writeFile writes over the file in place, and pads text so that its size never changes.
func writeFile(path string, text []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	padding := strings.Repeat(" ", room-len(text))
	_, err = file.Write(fmt.Appendf(nil, "%08x\n%s%s\n", crc32.ChecksumIEEE(text), text, padding))
	return errors.Join(err, file.Close())
}

// room is what the checksum and two newlines leave of the file.
const room = fileSize - 10

// encode returns the report's JSON, with as many roots left out as it takes to fit the file.
func encode(report Report) []byte {
	roots, conditions := report.Roots, report.Conditions
	report.Roots, report.Conditions = nil, nil
	for _, root := range roots {
		report.Roots = append(report.Roots, Root{printable.Line(root.Path), root.Watches})
	}
	for _, c := range conditions {
		c.Detail = printable.Line(c.Detail)
		if len(c.Detail) > maxDetail {
			c.Detail = strings.ToValidUTF8(c.Detail[:maxDetail], "") + "..."
		}
		report.Conditions = append(report.Conditions, c)
	}
	for {
		text, err := json.Marshal(report)
		if err != nil {
			panic(err) // only for a clock past the year 9999
		}
		if len(text) <= room {
			return text
		}
		kept := len(report.Roots) * 3 / 4
		report.Roots = report.Roots[:kept]
		report.MoreRoots = len(roots) - kept
	}
}

// Read returns the report of the recorder that is running on a home, if one is.
// It writes nothing.
func Read(home store.Home) (report Report, running bool, err error) {
	for deadline := time.Now().Add(patience); ; time.Sleep(time.Millisecond) {
		if !home.RecorderRunning() {
			return Report{}, false, nil
		}
		report, err = readFile(filepath.Join(home.Dir, fileName))
		if err == nil || time.Now().After(deadline) {
			break
		}
	}
	// This is the one condition that a recorder cannot write down.
	if volume, _ := sysroot.VolumeAt(home.Dir); volume.ReadOnly {
		report.Conditions = append(report.Conditions, Condition{ReadOnly, printable.Line(home.Dir) + " is on a read-only filesystem"})
	} else if err != nil {
		return Report{}, true, fmt.Errorf("read the recorder's report: %w", err)
	}
	if suspended(report.PID) {
		detail := fmt.Sprintf("the recorder is stopped, and records nothing until: kill -CONT %d", report.PID)
		report.Conditions = append(report.Conditions, Condition{Suspended, detail})
	}
	return report, true, nil
}

func readFile(path string) (report Report, err error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return report, err
	}
	sum, text, _ := bytes.Cut(content, []byte("\n"))
	text = bytes.TrimSpace(text)
	if string(sum) != fmt.Sprintf("%08x", crc32.ChecksumIEEE(text)) {
		return report, errTorn
	}
	err = json.Unmarshal(text, &report)
	return report, err
}
