package main

import (
	"os"
	"strings"
	"testing"

	"smartconfig/shared/systest"
)

// newlyCovered makes files that the first release's default scope left out.
const newlyCovered = `mkdir -p etc/rc2.d etc/xml var/spool/cron/crontabs
	for path in ` + newlyCoveredPaths + `; do echo own >$path; done`

const newlyCoveredPaths = "etc/printcap etc/adjtime etc/rc2.d/S01a etc/xml/catalog etc/mtab " +
	"etc/a.disabled var/spool/cron/crontabs/www"

func TestRestoreToBeforeAnUpgradeRemovesNothingThatIsNewlyCovered(t *testing.T) {
	t.Parallel()
	systest.NeedRoot(t)
	m := newMachine(t, newlyCovered+"; echo new >etc/stray")
	systest.Must(t, os.CopyFS(m.root+"/var/lib/smartconfig", os.DirFS("testdata/frozen/store1")))
	m.sc("snapshot")
	for _, path := range strings.Fields(newlyCoveredPaths) {
		if entries := m.log("/" + path); len(entries) != 1 || entries[0].What != "first seen" {
			t.Errorf("/%s has %+v", path, entries)
		}
	}
	// It exits with 3, since this root lacks the sample's fingerprint-only files.
	output, _ := m.command("restore", "--at", "27", "--force", "--yes").CombinedOutput()
	t.Logf("%s", output)
	// The earlier scans still prove that a path which they covered is new.
	m.sh("ls " + newlyCoveredPaths + "; test ! -e etc/stray")
}

func TestImportOfAnEarlierExportRemovesNothingThatIsNewlyCovered(t *testing.T) {
	t.Parallel()
	systest.NeedRoot(t)
	m := newMachine(t, newlyCovered+`; echo new >etc/stray; printf 'ID=debian\nVERSION_ID=12\n' >etc/os-release
		echo www:x:44:45::/:/bin/false >etc/passwd; echo www:x:45: >etc/group`)
	m.sc("import", "testdata/frozen/export1.sc", "--sha256", frozenHash, "--yes", "--verify", "true")
	m.sh("ls " + newlyCoveredPaths + "; test ! -e etc/stray")
}
