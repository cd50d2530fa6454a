package replica_test

import (
	"encoding/hex"
	"errors"
	"fmt"
	"iter"
	"os"
	"slices"
	"strings"
	"testing"

	"smartconfig/analyzer/internal/keys"
	"smartconfig/analyzer/internal/replica"
	"smartconfig/analyzer/internal/replica/backend"
	"smartconfig/analyzer/internal/upkeep"
	"smartconfig/shared/entry"
	"smartconfig/shared/store"
	"smartconfig/shared/store/storetest"
	"smartconfig/shared/systest"
)

func TestSecretsAndTheirHashesStayOnTheMachine(t *testing.T) {
	f := newFixture(t)
	f.record("mkdir etc/wireguard etc/smartconfig; echo always-secret >etc/wireguard/wg0.conf; echo later-secret | tee etc/b >etc/copy; echo purged-secret >etc/c")
	f.record("echo plain-to-see >etc/c; echo digest /etc/b >etc/smartconfig/scope; rm etc/copy")
	plan, err := upkeep.PlanPurge(f.Machine, storetest.Read(t, f.Home), "/etc/c", 0, nil)
	systest.Must(t, err)
	systest.Must(t, plan.Apply(entry.Author{}, upkeep.Options{}))
	f.record("echo ruled-secret >etc/d")
	systest.Shell(t, f.root, "echo digest /etc/d >>etc/smartconfig/scope") // and not yet recorded
	journal, err := store.RawFact("restore/x", []byte(`"journal-secret"`))
	systest.Must(t, err)
	_, err = storetest.TryRecord(f.Home, store.Batch{Facts: store.With(append(store.OpenSets{{Message: "set-secret"}}.Put(), journal)...)})
	systest.Must(t, err)
	f.push()

	all := f.everything()
	for _, secret := range []string{"always-secret", "later-secret", "purged-secret", "ruled-secret", "journal-secret", "set-secret"} {
		hash := entry.Sum([]byte(secret + "\n"))
		if strings.Contains(all, secret) || strings.Contains(all, hex.EncodeToString(hash[:6])) || strings.Contains(all, string(hash[:6])) {
			t.Errorf("%s or its hash was pushed", secret)
		}
	}
	if hash := entry.Sum([]byte("plain-to-see\n")); !strings.Contains(all, "plain-to-see") || !strings.Contains(all, hex.EncodeToString(hash[:6])) {
		t.Error("the search does not find what was pushed")
	}
	f.pull(replica.Source{})
}

func TestCopyOfASecretStaysOutOfAPulledStore(t *testing.T) {
	f := newFixture(t)
	f.record("mkdir etc/wireguard; echo secret | tee etc/wireguard/key >etc/copy")
	f.record("rm etc/wireguard/key")
	f.push()
	home, err := f.tryPull(replica.Source{})
	systest.Must(t, err)
	f.Home = home
	f.record(":")
	if head, _ := storetest.Read(t, home).Head("/etc/copy"); head.Kind != entry.Fingerprint {
		t.Errorf("the copy is now a %v", head.Kind)
	}
}

// spy counts requests, and may fail a Put either before or after it takes effect.
type spy struct {
	backend.Backend
	requests []string
	failAt   int
	arrives  bool
}

var errCut = errors.New("the line was cut")

func (s *spy) Put(name string, data []byte) error {
	s.requests = append(s.requests, "put")
	if s.failAt--; s.failAt != 0 {
		return s.Backend.Put(name, data)
	} else if s.arrives {
		return errors.Join(s.Backend.Put(name, data), errCut)
	}
	return errCut
}

func (s *spy) Size(name string) (int64, error) {
	s.requests = append(s.requests, "size")
	return s.Backend.Size(name)
}

func (s *spy) Files(dir, after string) iter.Seq2[backend.File, error] {
	s.requests = append(s.requests, "list")
	return s.Backend.Files(dir, after)
}

func TestUnattendedPushAsksOnlyForWhatItMust(t *testing.T) {
	f := newFixture(t)
	f.push()
	for _, step := range []struct{ script, want string }{{"echo 1 >etc/a", "list put"}, {":", ""}} {
		f.record(step.script)
		watched := &spy{Backend: f.backend}
		f.backend = watched
		_, err := f.tryPush(replica.PushOptions{Unattended: true})
		if got := strings.Join(watched.requests, " "); got != step.want || err != nil {
			t.Errorf("%s: requests %q, want %q; %v", step.script, got, step.want, err)
		}
	}
}

func TestLongOutageLeavesOneHistory(t *testing.T) {
	f := newFixture(t)
	f.push()
	sound := f.backend
	const failures = 70
	for i := range failures {
		if i%30 == 0 || i == failures-1 {
			f.record(fmt.Sprintf("echo %d >etc/a", i+1))
		}
		f.backend = &spy{Backend: sound, failAt: 1, arrives: i == 0 || i == failures-1}
		if _, err := f.tryPush(replica.PushOptions{}); !errors.Is(err, errCut) {
			t.Fatal(err)
		}
	}
	f.record("echo last >etc/a")
	if pushed := f.push(); pushed.Failure != "" || pushed.Began {
		t.Errorf("got %+v", pushed)
	}
	f.expectCopy(f.pull(replica.Source{}))
}

func TestPushThatWasCutShortIsNeverTakenForAllOfHistory(t *testing.T) {
	f := newFixture(t)
	f.record("yes | head -c 4200000 >etc/large")
	last := f.record("echo 1 >etc/a")
	sound := f.backend
	cutShort := func(options replica.PushOptions) replica.Pulled {
		f.backend = &spy{Backend: sound, failAt: 2}
		if _, err := f.tryPush(options); !errors.Is(err, errCut) {
			t.Fatal(err)
		}
		pulled, err := f.pullInto(storetest.Home(t), replica.Source{})
		systest.Must(t, err)
		return pulled
	}
	if pulled := cutShort(replica.PushOptions{}); pulled.Last != last-1 || pulled.Behind != 1 {
		t.Errorf("of a first push: got %+v", pulled)
	}
	whole := f.push().Head
	for range 2 {
		if pulled := cutShort(replica.PushOptions{Afresh: true}); pulled.Head != whole.ID || pulled.Behind != 0 {
			t.Errorf("of a new chain: got %+v", pulled)
		}
	}
	f.record("echo 2 >etc/a")
	f.push()
	f.expectCopy(f.pull(replica.Source{}))
}

func TestPruneCostsTheReplicaNothingThatItHad(t *testing.T) {
	f := newFixture(t)
	first := f.record("echo 1 | tee etc/b >etc/a")
	f.record("echo 2 | tee etc/b >etc/a")
	f.push()
	f.prune(first)
	f.record("echo 3 >etc/a")
	if pushed := f.push(); pushed.Began {
		t.Errorf("a prune began a chain, %s", pushed.Why)
	}
	pulled := f.pull(replica.Source{})
	e, err := pulled.Entry(first)
	systest.Must(t, err)
	for _, err := range pulled.Set(e.Set) {
		systest.Must(t, err)
	}
}

func TestEntriesPrunedBeforeTheirPushAreNeverPassedOver(t *testing.T) {
	f := newFixture(t)
	pushed := f.record("echo 1 >etc/a")
	f.push()
	f.record(":")
	unpushed := f.record("echo 2 >etc/a")
	f.record("echo 3 >etc/a")
	f.prune(pushed, unpushed)
	f.push()
	if e, err := f.pull(replica.Source{}).At("/etc/a", unpushed); !errors.Is(err, store.ErrNotKept) {
		t.Errorf("the state at a pruned entry is given as %+v, %v", e, err)
	}
}

func TestLostPieceStopsPushingUntilItIsDoneAfresh(t *testing.T) {
	f := newFixture(t)
	for i := range 3 {
		f.record(fmt.Sprintf("echo %d >etc/b", i))
		f.push()
	}
	systest.Must(t, os.Remove(f.paths()[1]))
	for _, script := range []string{":", "echo new >etc/b"} {
		f.record(script)
		if _, err := f.tryPush(replica.PushOptions{}); !errors.Is(err, replica.ErrIncomplete) || !strings.Contains(err.Error(), "piece 2") {
			t.Errorf("%s: got %v", script, err)
		}
	}
	_, err := f.tryPush(replica.PushOptions{Afresh: true})
	systest.Must(t, err)
	f.expectCopy(f.pull(replica.Source{}))
}

func TestNewRecipientCanReadAllOfHistory(t *testing.T) {
	f := newFixture(t)
	f.push()
	file, text, err := keys.NewIdentity()
	systest.Must(t, err)
	recipients, err := keys.ParseRecipients([]byte(text))
	systest.Must(t, err)
	identities, err := keys.ParseIdentities(file)
	systest.Must(t, err)
	_, err = f.tryPush(replica.PushOptions{Recipients: recipients})
	systest.Must(t, err)
	f.expectRefusal("encrypted")
	f.expectCopy(f.pull(replica.Source{Identities: identities}))
}

func TestStoreFromABackupIsNotTakenForTheOnePushed(t *testing.T) {
	f := newFixture(t)
	backup := f.clone()
	f.record("echo 1 >etc/a")
	f.push()
	systest.Shell(t, f.root, "cp -a etc/smartconfig "+backup.root+"/etc; cp -a var/lib/smartconfig/replicas "+backup.Home.Dir)
	backup.record("echo other >etc/a; echo more >etc/b")
	head := backup.push().Head
	backup.expectRefusal("2 histories")
	backup.expectCopy(backup.pull(replica.Source{Head: head.ID.Short()}))
}

func TestDamagedContentDoesNotHoldBackTheRest(t *testing.T) {
	f := newFixture(t)
	f.record("echo needle >etc/b; echo 1 >etc/a")
	systest.Shell(t, f.Home.Dir, "sed -i s/needle/noodle/ objects/*.pack")
	if pushed := f.push(); len(pushed.Unreadable) != 1 {
		t.Fatalf("got %+v", pushed)
	}
	pulled := f.pull(replica.Source{})
	if e, err := pulled.At("/etc/b", pulled.Last()); err != nil || e.Dropped != entry.Lost {
		t.Errorf("got %+v, %v", e, err)
	}
}

func TestPurgeIsToldOfChainsThatTheStoreHasNoNoteOf(t *testing.T) {
	f := newFixture(t)
	version := f.record("echo 1 >etc/a")
	f.record("echo 2 >etc/a")
	first := f.push().Head
	early, err := f.tryPull(replica.Source{At: version})
	systest.Must(t, err)
	systest.Shell(t, f.Home.Dir, "rm -r "+store.ReplicasDir)
	f.push()
	for home, want := range map[string]int{early.Dir: 1, f.Home.Dir: 2} {
		holdings, err := replica.Holdings(storetest.Read(t, store.Home{Dir: home}), "/etc/a", []entry.ID{version})
		if err != nil || len(holdings) != want || !slices.ContainsFunc(holdings, func(h replica.Holding) bool { return h.Chain == first.Dir() }) {
			t.Errorf("want %d chains, got %+v, %v", want, holdings, err)
		}
	}
}

func TestPurgeIsToldOfVersionsThatOnlyAReplicaStillHas(t *testing.T) {
	f := newFixture(t)
	old := f.record("echo 1 >etc/a")
	f.record("echo 2 >etc/a")
	first := f.push().Head
	f.prune(old)
	f.record(":")
	_, err := f.tryPush(replica.PushOptions{Afresh: true})
	systest.Must(t, err)
	holdings, err := replica.Holdings(storetest.Read(t, f.Home), "/etc", nil)
	if err != nil || len(holdings) != 1 || holdings[0].Chain != first.Dir() {
		t.Errorf("got %+v, %v", holdings, err)
	}
}
