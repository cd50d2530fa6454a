package health_test

import (
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"smartconfig/shared/health"
	"smartconfig/shared/store"
	"smartconfig/shared/systest"
)

// claimed returns the publisher of a new store, and what ends its recorder's claim.
func claimed(t *testing.T) (p *health.Publisher, release func()) {
	t.Helper()
	home := store.Home{Dir: t.TempDir() + "/home"}
	w, err := home.Lease(store.LeaseOptions{})
	systest.Must(t, err)
	w.Close()
	release, err = home.ClaimRecorder(nil)
	systest.Must(t, err)
	t.Cleanup(release)
	return &health.Publisher{Home: home}, release
}

func read(t *testing.T, p *health.Publisher) health.Report {
	t.Helper()
	report, running, err := health.Read(p.Home)
	if err != nil || !running {
		t.Fatalf("running: %v, %v", running, err)
	}
	return report
}

func TestReportIsReadOnlyWhileItsRecorderRuns(t *testing.T) {
	p, release := claimed(t)
	want := health.Report{
		PID: 7, Started: time.Unix(1e9, 0).UTC(), Watches: 3, Roots: []health.Root{{Path: "/etc", Watches: 3}},
		Conditions: []health.Condition{{Kind: health.LowSpace, Detail: "new content waits"}},
	}
	systest.Must(t, p.Publish(want))
	if got := read(t, p); !reflect.DeepEqual(got, want) {
		t.Errorf("read %+v", got)
	}
	release()
	if got, running, err := health.Read(p.Home); running || err != nil || got.PID != 0 {
		t.Errorf("afterwards: %+v, %v, %v", got, running, err)
	}
}

func TestNewRecorderIsNeverGivenTheLastOnesReport(t *testing.T) {
	last, release := claimed(t)
	systest.Must(t, last.Publish(health.Report{PID: 1, LastScan: time.Now()}))
	next := &health.Publisher{Home: last.Home}
	if _, err := next.Claim(health.Report{PID: 2}); err == nil || read(t, last).PID != 1 {
		t.Fatalf("beside a running one: %v, %+v", err, read(t, last))
	}
	release()
	release, err := next.Claim(health.Report{PID: 2})
	systest.Must(t, err)
	defer release()
	if got := read(t, next); got.PID != 2 || !got.LastScan.IsZero() {
		t.Errorf("read %+v", got)
	}
}

func TestLargestReportFitsAndIsPrintable(t *testing.T) {
	p, _ := claimed(t)
	var report health.Report
	for i := range 5000 {
		report.Roots = append(report.Roots, health.Root{Path: fmt.Sprintf("/home/\x1b%d/.ssh", i), Watches: 1})
	}
	for range 10 {
		report.Conditions = append(report.Conditions, health.Condition{Kind: health.Unreadable, Detail: "\n" + strings.Repeat("<", 5000)})
	}
	systest.Must(t, p.Publish(report))
	got := read(t, p)
	if len(got.Roots)+got.MoreRoots != 5000 || len(got.Conditions) != 10 || strings.ContainsAny(fmt.Sprint(got), "\n\x1b") {
		t.Errorf("read %+v", got)
	}
}

func TestUnchangedReportIsNotWrittenAndADamagedOneIsNotBelieved(t *testing.T) {
	p, _ := claimed(t)
	path, report := p.Home.Dir+"/health", health.Report{PID: 1111}
	systest.Must(t, p.Publish(report))
	text, err := os.ReadFile(path)
	systest.Must(t, err)
	systest.Write(t, path, strings.Replace(string(text), `"pid":1111`, `"pid":1122`, 1))
	systest.Must(t, p.Publish(report))
	if got, _, err := health.Read(p.Home); err == nil {
		t.Errorf("read %+v", got)
	}
	systest.Must(t, p.Publish(health.Report{PID: 2}))
	if got := read(t, p); got.PID != 2 {
		t.Errorf("read %+v", got)
	}
}

func TestNothingIsWrittenToAHomeWithoutAStore(t *testing.T) {
	p := health.Publisher{Home: store.Home{Dir: t.TempDir()}}
	err := p.Publish(health.Report{})
	if names, _ := os.ReadDir(p.Home.Dir); err == nil || len(names) > 0 {
		t.Errorf("wrote %v, %v", names, err)
	}
}
