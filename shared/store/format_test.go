package store_test

import (
	"bytes"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"smartconfig/shared/entry"
	"smartconfig/shared/store"
	"smartconfig/shared/store/storetest"
	"smartconfig/shared/systest"
)

func TestDocumentedCommandsGetAFileOutWithoutThisProgram(t *testing.T) {
	systest.NeedTools(t, "zstd")
	page, err := os.ReadFile("../../docs/format.md")
	systest.Must(t, err)
	_, section, _ := strings.Cut(string(page), "## Getting a file out without sc")
	script := regexp.MustCompile("(?s)```sh\n(.*?)```").FindStringSubmatch(section)[1]

	h := storetest.Home(t)
	const want = "UUID=1 / ext4\n\x00 no final newline"
	storetest.Record(t, h, file("/etc/fstab", "old\n"), file("/etc/other", want))
	storetest.Record(t, h, file("/etc/fstab", want), file("/etc/fstab.bak", "another"))
	for _, stage := range []string{"as recorded", "after a prune", "after damage"} {
		if stage == "after damage" {
			storetest.Record(t, h, file("/etc/fstab", "older\n"), file("/etc/hit", "this will be damaged"))
			storetest.Record(t, h, file("/etc/fstab", want))
			// This spoils the frame's magic number, ten bytes before its content.
			systest.Shell(t, h.Dir, `pack=$(ls objects/*.pack | tail -n 1); at=$(grep -oba 'this will' $pack | cut -d: -f1)
				printf XXXXXXXXXXXX | dd of=$pack bs=1 seek=$((at - 10)) conv=notrunc 2>/dev/null`)
		}
		out := t.TempDir()
		systest.Shell(t, out, strings.NewReplacer("/var/lib/smartconfig", h.Dir, "/tmp/", out+"/").Replace(script))
		if got, err := os.ReadFile(out + "/fstab"); err != nil || string(got) != want {
			t.Errorf("%s: got %q, %v", stage, got, err)
		}
		if stage == "as recorded" {
			drop(t, h, 1)
		}
	}
}

// dump prints all that a store holds.
func dump(tb testing.TB, h store.Home) string {
	tb.Helper()
	v := storetest.Read(tb, h)
	var text strings.Builder
	for _, e := range collect(tb, v.Timeline(store.Always, store.OldestFirst)) {
		fmt.Fprintf(&text, "%s\n", e.AppendLine(nil))
		if e.Kind == entry.File {
			content, err := v.Content(e)
			fmt.Fprintf(&text, "\t%q %v\n", content, err)
		}
	}
	for _, name := range []string{"rules", "mounts", "bracket"} {
		fmt.Fprintf(&text, "%s %s <nil>\n", name, bytes.Join(storetest.FactValues(tb, v, name), nil))
	}
	for _, kind := range []string{"epoch", "scan", "clock", "tag", "restore", "cut", "thinned", "loss"} {
		fmt.Fprintf(&text, "%s %s\n", kind, storetest.FactValues(tb, v, kind))
	}
	return text.String()
}

// Neither the store nor its listing may ever be regenerated.
func TestStoreOfFormat1OpensWhole(t *testing.T) {
	h := storetest.Home(t)
	systest.Must(t, os.CopyFS(h.Dir, os.DirFS("testdata/format1")))
	want, err := os.ReadFile("testdata/format1.txt")
	systest.Must(t, err)
	storetest.Sound(t, h)
	expect(t, "as it is", dump(t, h), string(want))

	systest.Shell(t, h.Dir, "rm -r index")
	expect(t, "lost", repair(t, h), "")
	expect(t, "from its packs alone", dump(t, h), string(want))

	h = storetest.Home(t)
	systest.Must(t, os.CopyFS(h.Dir, os.DirFS("testdata/format1")))
	storetest.Holds(t, h, versions(t, h, "/etc/later", 1))
	storetest.Sound(t, h)
}
