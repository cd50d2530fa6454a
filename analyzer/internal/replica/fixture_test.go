package replica_test

import (
	"bytes"
	"crypto/ed25519"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"smartconfig/analyzer/internal/address"
	"smartconfig/analyzer/internal/keys"
	"smartconfig/analyzer/internal/replica"
	"smartconfig/analyzer/internal/replica/backend"
	"smartconfig/analyzer/internal/replica/piece"
	"smartconfig/shared/entry"
	"smartconfig/shared/machine"
	"smartconfig/shared/scan"
	"smartconfig/shared/store"
	"smartconfig/shared/store/storetest"
	"smartconfig/shared/systest"
)

// fixture is a machine with a store, and the directory that it pushes to in plain text.
type fixture struct {
	*testing.T
	*machine.Machine
	root, far string
	backend   backend.Backend
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	t.Parallel()
	f := openFixture(t, systest.Root(t, map[string]string{"/etc/hostname": "web1\n", "/etc/machine-id": "1111\n"}), t.TempDir())
	f.record("echo 0 >etc/a")
	return f
}

func openFixture(t *testing.T, root, far string) *fixture {
	t.Helper()
	m, err := machine.Open(root, "")
	systest.Must(t, err)
	t.Cleanup(m.Close)
	d, err := backend.Open(address.Location{Dir: far}, backend.Access{})
	systest.Must(t, err)
	return &fixture{t, m, root, far, d}
}

// clone copies the whole disk: store, cursor, key and machine id.
func (f *fixture) clone() *fixture {
	root := systest.Root(f, nil)
	systest.Shell(f, f.root, "cp -a --sparse=always . "+root)
	return openFixture(f.T, root, f.far)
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

// prune lets go of some entries.
func (f *fixture) prune(ids ...entry.ID) {
	f.Helper()
	systest.Must(f, store.Rewrite(storetest.Read(f, f.Home), store.Revision{
		Cause: entry.Pruned, Edit: func(e *entry.Entry) bool { return !slices.Contains(ids, e.ID) },
	}))
}

func (f *fixture) tryPush(options replica.PushOptions) (replica.Pushed, error) {
	options.Plaintext, options.Open = len(options.Recipients) == 0, func() (backend.Backend, error) { return f.backend, nil }
	return replica.Push(f.Machine, address.Location{Dir: f.far}, options)
}

func (f *fixture) push() replica.Pushed {
	f.Helper()
	pushed, err := f.tryPush(replica.PushOptions{})
	systest.Must(f, err)
	return pushed
}

func (f *fixture) key() ed25519.PrivateKey {
	text, err := os.ReadFile(f.root + replica.KeyPath)
	systest.Must(f, err)
	key, err := keys.ParseMachineKey(text)
	systest.Must(f, err)
	return key
}

const testLimit = 64 << 20

func (f *fixture) pullInto(home store.Home, source replica.Source) (replica.Pulled, error) {
	source.Backend, source.Signer = f.backend, keys.SignerOf(f.key())
	return replica.Pull(source, home, replica.PullOptions{Limit: testLimit})
}

func (f *fixture) tryPull(source replica.Source) (store.Home, error) {
	home := storetest.Home(f)
	_, err := f.pullInto(home, source)
	return home, err
}

func (f *fixture) pull(source replica.Source) *store.View {
	f.Helper()
	home, err := f.tryPull(source)
	systest.Must(f, err)
	storetest.Sound(f, home)
	return storetest.Read(f, home)
}

// expectRefusal checks that a pull fails, saying why, and leaves no history.
func (f *fixture) expectRefusal(why string) {
	f.Helper()
	home, err := f.tryPull(replica.Source{})
	if err == nil || !strings.Contains(err.Error(), why) {
		f.Errorf("want a refusal with %q, got %v", why, err)
	}
	if view, err := home.Read(); err == nil {
		view.Close()
		f.Errorf("%s: the pull left history", why)
	}
}

// expectCopy checks that a view has the machine's entries and content, all but the fingerprints' hashes.
func (f *fixture) expectCopy(pulled *store.View) {
	f.Helper()
	if got, want := dump(f.T, pulled), dump(f.T, storetest.Read(f, f.Home)); got != want {
		f.Errorf("pulled:\n%.3000s\nwant:\n%.3000s", got, want)
	}
}

func dump(t *testing.T, v *store.View) string {
	t.Helper()
	var text []byte
	for e, err := range v.Timeline(store.Always, store.OldestFirst) {
		systest.Must(t, err)
		if e.Kind == entry.Fingerprint {
			e.Hash = entry.Hash{}
		} else if e.Kind == entry.File && e.Dropped == "" {
			_, err := v.Content(e) // which verifies it
			systest.Must(t, err)
		}
		text = append(e.AppendLine(text), '\n')
	}
	return string(text)
}

// paths returns the host paths of all the pieces, in order.
func (f *fixture) paths() []string {
	paths, err := filepath.Glob(f.far + "/*/*/*/*.piece")
	systest.Must(f, err)
	return paths
}

// everything returns all that the replica holds, unpacked.
func (f *fixture) everything() string {
	var all bytes.Buffer
	for _, path := range f.paths() {
		data, err := os.ReadFile(path)
		systest.Must(f, err)
		name, _ := piece.ParseName(path[len(f.far)+1:])
		p, err := piece.Verify(name, data)
		systest.Must(f, err)
		body, err := p.Open(nil)
		systest.Must(f, err)
		all.Write(slices.Concat([]byte(path), data, body))
	}
	return all.String()
}
