package boots

import (
	"errors"
	"time"

	"smartconfig/shared/entry"
	"smartconfig/shared/health"
	"smartconfig/shared/machine"
	"smartconfig/shared/scan"
	"smartconfig/shared/store"
)

// ErrTooLate refuses to take the present for the start of a boot that is long under way.
var ErrTooLate = errors.New("the recorder has been running for too long for this to be the start of a boot")

// lateAfter is far longer than a recorder's first scan takes.
const lateAfter = 10 * time.Minute

// AwaitRecorder gives a recorder that is being started time to appear, and then
// to finish its first scan, so that it is the one to announce what it finds.
// It reports whether that scan is done.
func AwaitRecorder(home store.Home, patience time.Duration) (scanned bool, err error) {
	const firstScanPatience = 2 * time.Minute
	for began := time.Now(); ; time.Sleep(50 * time.Millisecond) {
		report, running, _ := health.Read(home) // without a report, Start scans for itself
		waited := time.Since(began)
		switch {
		case !report.LastScan.IsZero() && time.Since(report.Started) > lateAfter:
			return false, ErrTooLate
		case !report.LastScan.IsZero():
			return true, nil
		case !running && waited >= patience, waited >= firstScanPatience:
			return false, nil
		}
	}
}

// Start records that the boot with an id has begun, unless that is known. If the
// recorder has not just scanned the whole scope, it does so first.
func Start(m *machine.Machine, w *store.Writer, id string, scanned bool) (Boot, error) {
	var last Boot
	for b, err := range All(&w.View) {
		last = b
		if err != nil || b.ID == id {
			return b, err
		}
		break
	}
	if !scanned {
		recording := scan.Recording{Origin: entry.Manual, Admit: func(d *store.Delta) bool {
			if d.Before.ID != 0 || d.Absence != nil {
				d.Note = entry.WhileNotWatching
			}
			return true
		}}
		if _, err := scan.New(m).Record(w, recording); err != nil {
			return Boot{}, err
		}
	}
	epoch, err := machine.EpochAt(&w.View, w.Last()+1)
	if err != nil {
		return Boot{}, err
	}
	b := Boot{Number: last.Number + 1, ID: id, Time: time.Now().UTC(), Point: w.Last(), Lineage: epoch.Lineage}
	return b, b.Save(w)
}

// Save durably stores the boot.
func (b Boot) Save(w *store.Writer) error {
	_, err := w.Append(store.Batch{Facts: store.With(records.Numbered(b.Number).Put(b))})
	return err
}
