package upkeep_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"smartconfig/analyzer/internal/upkeep"
	"smartconfig/shared/entry"
	"smartconfig/shared/machine"
	"smartconfig/shared/scan"
	"smartconfig/shared/store"
	"smartconfig/shared/store/storetest"
	"smartconfig/shared/systest"
)

var options = upkeep.Options{Patience: storetest.Patience}

// fixture is a machine with a store.
type fixture struct {
	*testing.T
	*machine.Machine
	root string
}

func newFixture(t *testing.T, home string) *fixture {
	t.Helper()
	root := systest.Root(t, nil)
	m, err := machine.Open(root, home)
	systest.Must(t, err)
	t.Cleanup(m.Close)
	return &fixture{t, m, root}
}

// record runs a script and scans the whole scope. It returns the point after that.
func (f *fixture) record(script string) entry.ID {
	f.Helper()
	systest.Shell(f, f.root, script)
	w, err := f.Lease(store.LeaseOptions{})
	systest.Must(f, err)
	defer w.Close()
	_, err = f.LoadRules(&w.View)
	systest.Must(f, err)
	_, err = scan.New(f.Machine).Record(w, scan.Recording{})
	systest.Must(f, err)
	return w.Last()
}

// churn records n versions of a path, each of a size that does not compress, a day apart up to now.
func (f *fixture) churn(path string, n, size int) {
	f.Helper()
	w, err := f.Lease(store.LeaseOptions{})
	systest.Must(f, err)
	defer w.Close()
	random := rand.NewChaCha8(entry.Sum(fmt.Append(nil, path, w.Last())))
	for i := range n {
		content := make([]byte, size)
		_, _ = random.Read(content)
		_, err := storetest.Append(w, store.Batch{Time: time.Now().AddDate(0, 0, i+1-n)}, storetest.File(path, string(content)))
		systest.Must(f, err)
	}
}

func (f *fixture) view() *store.View {
	f.Helper()
	v := storetest.Read(f, f.Home)
	_, err := f.LoadRules(v)
	systest.Must(f, err)
	return v
}

// expect compares a path's history, oldest first, with a letter for each entry:
// F a file, f one without its content, # a fingerprint, L a link, x absent, and _ a gap.
func (f *fixture) expect(path, want string) {
	f.Helper()
	v := f.view()
	defer v.Close()
	var got strings.Builder
	for id, err := range v.Versions(path, store.Always, store.OldestFirst) {
		var e entry.Entry
		if err == nil {
			e, err = v.Entry(id)
		}
		if err == nil && e.Kind == entry.File {
			_, err = v.Content(e)
		}
		switch gone := errors.Is(err, store.ErrNotKept); {
		case gone && e.ID == 0:
			got.WriteByte('_')
		case gone:
			got.WriteByte('f')
		default:
			systest.Must(f, err)
			got.WriteByte("xFLD#"[e.Kind])
		}
	}
	if got.String() != want {
		f.Errorf("%s has %s, want %s", path, got.String(), want)
	}
}
