package main

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"smartconfig/analyzer/internal/boots"
	"smartconfig/analyzer/internal/trial"
	"smartconfig/shared/store"
	"smartconfig/shared/store/storetest"
	"smartconfig/shared/systest"
)

// What is in testdata/frozen stands for what users have stored, and may never be regenerated.
const frozenHash = "8a147c2d71b2ec02a7ccd472e0f8adabf00181d17f85cc07c33d383c41a6f293"

func TestExportOfFormat1IsImportedWhole(t *testing.T) {
	t.Parallel()
	systest.NeedRoot(t)
	systest.NeedTools(t, "getfacl", "getfattr")
	m := newMachine(t, `mkdir -p etc/cache etc/unwatched; cd etc; printf 'ID=debian\nVERSION_ID=12\n' >os-release
		echo www:x:44:45::/:/bin/false >passwd; echo www:x:45: >group
		for own in hostname db.conf machine-id cache/b unwatched/c extra; do echo own $own >$own; done`)
	output := m.sc("import", "testdata/frozen/export1.sc", "--sha256", frozenHash, "--yes", "--verify", "true")
	if !strings.Contains(output, "from web1 at entry 17") {
		t.Errorf("it printed:\n%s", output)
	}
	got := m.sh(`cd etc; stat -c '%a %u:%g' app/app.conf; readlink app/current; cat app/current motd; tr '\0' '\n' <'app/odd "name"'
		getfacl -n motd | grep '^user:[0-9]'; getfattr -d app/empty | grep =; grep -rl ^own . | LC_ALL=C sort`)
	const want = `640 44:45
app.conf
workers=8
hello
no newline
user:44:r--
user.note="kept"
./cache/b
./db.conf
./hostname
./machine-id
./unwatched/c`
	if strings.TrimSpace(got) != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

// The store's own sample has the facts that the recorder writes. This one has those of sc.
func TestStoreOfFormat1KeepsItsAuthorsBootsTrialsAndSeeds(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "mkdir -p etc")
	home := store.Home{Dir: m.root + "/var/lib/smartconfig"}
	systest.Must(t, os.CopyFS(home.Dir, os.DirFS("testdata/frozen/store1")))
	for command, want := range map[string]string{
		"fsck":              "no problems in 27 entries and 11 objects",
		"log /etc/edited":   `"by":{"user":"www","program":"vim","terminal":"pts/3"}`,
		"log /etc/packaged": `"by":{"user":"root","program":"dpkg","package":"apt-get install nginx"}`,
		"boot":              `{"boot":2,"id":23,"time":"2027-01-02T05:26:24Z","verdict":"bad","reason":"ssh.service failed"`,
		"status":            `"seed":{"host":"web1","entry":17,"sha256":"` + frozenHash + `","trial":"t738063","by":"root","time":"2027-01-02T05:26:24Z","state":"committed"`,
	} {
		args := strings.Fields(command)
		if command != "fsck" {
			args = append(args, "--json")
		}
		run := m.command(args...)
		run.Env = append(os.Environ(), "TZ=UTC")
		if output, _ := run.CombinedOutput(); !strings.Contains(string(output), want) { // status finds no recorder
			t.Errorf("sc %s printed:\n%s\nwant: %s", command, output, want)
		}
	}
	v := storetest.Read(t, home)
	if all := readStrictly[boots.Boot](t, v, "boot"); len(all) != 2 || all[0].Verdict != boots.Good || len(all[1].Lockouts) != 1 {
		t.Errorf("boots: %+v", all)
	}
	if all := readStrictly[trial.Trial](t, v, "trial"); len(all) != 2 || all[0].State != trial.Committed || all[1].State != trial.Aborted {
		t.Errorf("trials: %+v", all)
	}
}

// readStrictly fails on a field that is no longer understood.
func readStrictly[T any](t *testing.T, v *store.View, kind string) (all []T) {
	t.Helper()
	for _, raw := range storetest.FactValues(t, v, kind) {
		var fact T
		decoder := json.NewDecoder(bytes.NewReader(raw))
		decoder.DisallowUnknownFields()
		systest.Must(t, decoder.Decode(&fact))
		all = append(all, fact)
	}
	return all
}
