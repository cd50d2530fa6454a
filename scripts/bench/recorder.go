package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"smartconfig/scripts/demo/scratch"
)

// A watchedSite is a site with the recorder running on it, its baseline done.
type watchedSite struct {
	sc
	recorder *scratch.Recorder
}

// watching calls measure while a new recorder watches a new copy of tree.
func (b *bench) watching(tree scratch.Tree, measure func(watchedSite) error) error {
	k, err := b.newSC(tree)
	if err != nil {
		return err
	}
	if err := flush(k.site.dir); err != nil {
		return err
	}
	recorder, err := scratch.StartRecorder(b.ctx, b.recorderPath(), k.site.dir)
	if err != nil {
		return err
	}
	err = measure(watchedSite{k, recorder})
	return errors.Join(err, recorder.Stop())
}

// save edits a file, and returns the time from closing it until the recorder announced its entry,
// which it does only once that is durable.
func (w watchedSite) save(path string) (time.Duration, error) {
	if err := w.site.edit(path); err != nil {
		return 0, err
	}
	closed := time.Now()
	line, err := w.awaitEntry(path)
	if err != nil {
		return 0, err
	}
	return line.Time.Sub(closed), checkNewest(w.sc, w.site, path)
}

// awaitEntry returns the line that announces a path's next entry.
func (w watchedSite) awaitEntry(path string) (scratch.Line, error) {
	line, err := w.recorder.Await(func(text string) bool {
		return slices.Contains(strings.FieldsFunc(text, isNotPathRune), path)
	})
	if err != nil {
		return line, fmt.Errorf("await the entry for %s: %w", path, err)
	}
	return line, nil
}

// memory returns one of the sizes in /proc/PID/status, such as VmRSS.
func (w watchedSite) memory(field string) (quantity, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", w.recorder.PID()))
	if err != nil {
		return quantity{}, err
	}
	_, value, _ := strings.Cut(string(status), "\n"+field+":")
	var kibibytes int64
	if _, err := fmt.Sscanf(value, "%d kB", &kibibytes); err != nil {
		return quantity{}, fmt.Errorf("read the recorder's %s: %w", field, err)
	}
	return bytesOf(kibibytes << 10), nil
}

// cpuTime returns the recorder's user and system time, to the 10 ms that ps and top see.
func (w watchedSite) cpuTime() (time.Duration, error) {
	const (
		tick       = 10 * time.Millisecond // USER_HZ, fixed by the kernel's ABI
		utimeIndex = 11                    // counted from after the name, which may hold spaces
	)
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", w.recorder.PID()))
	if err != nil {
		return 0, err
	}
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	var user, system int64
	if _, err := fmt.Sscan(strings.Join(fields[utimeIndex:], " "), &user, &system); err != nil {
		return 0, fmt.Errorf("read the recorder's CPU time: %w", err)
	}
	return time.Duration(user+system) * tick, nil
}
