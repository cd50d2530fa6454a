package replica_test

import (
	"fmt"
	"os"
	"testing"

	"smartconfig/analyzer/internal/address"
	"smartconfig/analyzer/internal/keys"
	"smartconfig/analyzer/internal/replica"
	"smartconfig/analyzer/internal/replica/backend"
	"smartconfig/shared/store"
	"smartconfig/shared/store/storetest"
	"smartconfig/shared/systest"
)

// The sample has a chain that was left, a stray piece, a purge and a tag that was deleted.
// Its listing is that of the store that pushed it. Neither may ever be regenerated.
func TestReplicaOfFormat1IsPulledWhole(t *testing.T) {
	t.Parallel()
	var source replica.Source
	systest.Must(t, source.Signer.UnmarshalText([]byte("sc1og56xmcd3anwqgf5afpk6j3tl26o2n7in6tp4ltorvwoqtfzq22q")))
	key, err := os.ReadFile("testdata/format1.key")
	systest.Must(t, err)
	source.Identities, err = keys.ParseIdentities(key)
	systest.Must(t, err)
	source.Backend, err = backend.Open(address.Location{Dir: "testdata/format1"}, backend.Access{})
	systest.Must(t, err)
	want, err := os.ReadFile("testdata/format1.txt")
	systest.Must(t, err)

	home := storetest.Home(t)
	_, err = replica.Pull(source, home, replica.PullOptions{Limit: testLimit})
	systest.Must(t, err)
	storetest.Sound(t, home)
	if got := dumpWithFacts(t, storetest.Read(t, home)); got != string(want) {
		t.Errorf("pulled:\n%s\nwant:\n%s", got, want)
	}
}

func dumpWithFacts(t *testing.T, v *store.View) string {
	t.Helper()
	facts, err := v.AllFacts()
	systest.Must(t, err)
	text := dump(t, v)
	for _, fact := range facts {
		text += fmt.Sprintf("%s %s\n", fact.Name(), fact.Value())
	}
	return text
}
