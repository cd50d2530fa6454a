package record_test

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"

	"smartconfig/recorder/internal/record"
	"smartconfig/recorder/internal/recordtest"
	"smartconfig/shared/entry"
	"smartconfig/shared/systest"
)

// writers each run in a directory that has the file x, the link l to it, and
// the directory d with the file f. $OUT is a directory outside the scope.
var writers = []struct {
	name, tool, script string
	want               []string
	content            string // of x afterwards, if it matters
	needsRoot          bool
}{
	{name: "sed", tool: "sed", script: "sed -i s/old/new/ x", want: []string{"x changed"}, content: "new\n"},
	{name: "dpkg", script: "echo n >x.dpkg-new; mv x.dpkg-new x", want: []string{"x changed"}, content: "n\n"},
	{name: "dpkg-directory", script: "mkdir a.dpkg-new; echo n >a.dpkg-new/f; mv a.dpkg-new a",
		want: []string{"a did not exist", "a created", "a/f did not exist", "a/f created"}},
	{name: "unknown-temporary-name", script: "echo n >draft; sleep 0.6; mv draft x", want: []string{"x changed"}},
	{name: "two-temporary-names", script: "echo n >one; mv one two; sleep 0.6; mv two x", want: []string{"x changed"}},
	{name: "temporary-directory", script: "mkdir t; echo n >t/f; sleep 0.6; rm -r t"},
	{name: "pause-in-a-write", script: "{ printf half; sleep 0.6; echo rest; } >x", want: []string{"x changed"}, content: "halfrest\n"},
	{name: "vim", tool: "vim", script: "vim -u NONE -i NONE -N -es -c 'set backupcopy=no backupskip=' -c s/old/new/ -c wq x",
		want: []string{"x changed"}, content: "new\n"},
	{name: "remove-and-rewrite", script: "rm x; sleep 0.6; echo n >x", want: []string{"x changed"}},
	{name: "install", tool: "install", script: "echo n >$OUT/n; install -m 0644 $OUT/n x", want: []string{"x changed"}, content: "n\n"},
	{name: "chmod", script: "chmod 600 x; chmod 700 d", want: []string{"d mode 0755->0700", "x mode 0644->0600"}},
	{name: "chown", script: "chown 1:2 x d", want: []string{"d owner 0:0->1:2", "x owner 0:0->1:2"}, needsRoot: true},
	{name: "setfacl", tool: "setfacl", script: "setfacl -m u:1:r x d", want: []string{"d acl", "x acl"}},
	{name: "setfattr", tool: "setfattr", script: "setfattr -n user.a -v b x d", want: []string{"d attributes", "x attributes"}},
	{name: "touch", script: "touch x d; echo old >x"},
	{name: "relink", script: "ln -sfn d l", want: []string{"l changed"}},
	{name: "link-over-file", script: "ln -sfn $OUT x; echo n >$OUT/behind-the-link", want: []string{"x changed"}},
	{name: "file-over-link", script: "echo n >$OUT/n; mv $OUT/n l", want: []string{"l changed"}},
	{name: "remove", script: "rm x", want: []string{"x deleted"}},
	{name: "new-tree", script: "mkdir -p a/b; echo n >a/b/f",
		want: []string{"a did not exist", "a created", "a/b did not exist", "a/b created", "a/b/f did not exist", "a/b/f created"}},
	{name: "moved-in", script: "mkdir $OUT/a; echo n >$OUT/a/f; mv $OUT/a a",
		want: []string{"a did not exist", "a created", "a/f did not exist", "a/f created"}},
	{name: "renamed", script: "mv d e",
		want: []string{"d deleted", "d/f deleted", "e did not exist", "e created", "e/f did not exist", "e/f created"}},
	{name: "moved-out", script: "mv d $OUT/d; echo n >$OUT/d/g", want: []string{"d deleted", "d/f deleted"}},
	{name: "moved-out-and-back", script: "touch d/f; mv d $OUT/away; sleep 0.6; mv $OUT/away d"},
	{name: "swapped", script: "cp -a d $OUT/e; echo n >$OUT/e/f; mv d $OUT/was; mv $OUT/e d", want: []string{"d/f changed"}},
	{name: "fifo", script: "mkfifo p"},
	{name: "device", script: "mknod c c 1 3", needsRoot: true},
}

func TestEachWriterGetsTheRightEntries(t *testing.T) {
	s := newSite(t, "mkdir out")
	for _, w := range writers {
		s.Shell(fmt.Sprintf("mkdir -p etc/%[1]s/d; cd etc/%[1]s; echo old >x; ln -s x l; echo f >d/f", w.name))
	}
	// The scripts' pauses lie between the two waits, with room for a slow machine.
	start(s, noRescans, func(c *record.Config) { c.Settle.Quick, c.Settle.Slow = 300*time.Millisecond, 3*time.Second })
	lacks := map[string]string{}
	for _, w := range writers {
		if _, err := exec.LookPath(w.tool); w.tool != "" && err != nil {
			lacks[w.name] = w.tool
		} else if w.needsRoot && os.Geteuid() != 0 {
			lacks[w.name] = "root"
		} else {
			s.Shell(fmt.Sprintf("OUT=$PWD/out; cd etc/%s; %s", w.name, w.script))
		}
	}
	s.AwaitRecorded()
	history := recordtest.Describe(s.News())
	for _, w := range writers {
		t.Run(w.name, func(t *testing.T) {
			if lacks[w.name] != "" {
				systest.Lacking(t, lacks[w.name])
			}
			var got []string
			for _, line := range history {
				if rest, ok := strings.CutPrefix(line, "/etc/"+w.name+"/"); ok {
					got = append(got, rest)
				}
			}
			if !slices.Equal(got, w.want) {
				t.Errorf("%s:\n got %q\nwant %q", w.script, got, w.want)
			}
			if e, content := s.Newest("/etc/" + w.name + "/x"); w.content != "" && (content != w.content || e.Mode != 0o644) {
				t.Errorf("x is %q with mode %v, want %q with 0644", content, e.Mode, w.content)
			}
		})
	}
}

func TestRenamedDirectoryIsWatchedUnderItsNewName(t *testing.T) {
	s := newSite(t, "mkdir -p etc/a/b; echo one >etc/a/b/f")
	p := start(s, noRescans)
	watches := p.Watches()
	s.Shell("mv etc/a etc/z")
	s.AwaitContent("/etc/z/b/f", "one\n")
	s.AwaitRecorded()
	s.News()
	s.Save("/etc/z/b/f", "two")
	s.Expect("/etc/z/b/f changed")
	if got := p.Watches(); got != watches {
		t.Errorf("%d watches, want %d as before", got, watches)
	}
}

func TestLargeFileIsAFingerprintAndLoggedOnce(t *testing.T) {
	s := newSite(t, login+"echo small >etc/big")
	p := start(s)
	for _, size := range []int{8<<20 + 1, 8<<20 + 2} {
		s.Save("/etc/big", strings.Repeat("x", size))
		if e := s.Expect("/etc/big changed")[0]; e.Withheld != entry.Oversized || e.Size != int64(size) || e.Mode != 0o644 {
			t.Errorf("recorded %+v", e)
		}
	}
	p.ExpectLogged("/etc/big is oversized", 1)
	s.Save(authorizedKeys, strings.Repeat("x", 64<<10+1))
	if e := s.Expect(authorizedKeys + " changed")[0]; e.Kind != entry.Fingerprint {
		t.Errorf("a user's file over 64 KiB is a %v", e.Kind)
	}
}

func TestRecursiveToolsReachEveryPath(t *testing.T) {
	s := newSite(t, "")
	s.Fill("/etc/tree", 500, "")
	const paths = 500 + 5 + 1
	start(s, noRescans)
	scripts := []string{"chmod -R g+w etc/tree", "chown -R 1:1 etc/tree", "rm -r etc/tree"}
	if os.Geteuid() != 0 {
		scripts = slices.Delete(scripts, 1, 2)
	}
	for _, script := range scripts {
		s.Shell(script)
		s.AwaitRecorded()
		entries, recorded := s.News(), map[string]bool{}
		for _, e := range entries {
			recorded[e.Path] = true
		}
		if len(entries) != paths || len(recorded) != paths {
			t.Errorf("%s: %d entries for %d paths, want %d", script, len(entries), len(recorded), paths)
		}
	}
}

func TestThousandNewFilesAreThousandCreations(t *testing.T) {
	s := newSite(t, "")
	p := start(s, noRescans)
	var want []string
	for i := range 1000 {
		path := fmt.Sprintf("/etc/f%04d", i)
		s.Save(path, path)
		want = append(want, path+" did not exist", path+" created")
	}
	s.Expect(want...)
	p.AwaitLog(" more entries in set ")
}

func TestGitDirectoryGetsNoWatchesAndNoEntries(t *testing.T) {
	s := newSite(t, "mkdir -p etc/puppet/code")
	systest.NeedTools(t, "git")
	p := start(s)
	watches := p.Watches()
	s.Shell("git init -q etc/puppet/code")
	s.Fill("/etc/puppet/code/.git/objects", 20_000, "")
	p.Signal(syscall.SIGHUP)
	p.AwaitLog("rescan (asked for)")
	s.Expect()
	if got := p.Watches(); got != watches {
		t.Errorf("%d watches, want %d as before", got, watches)
	}
}

func TestOddNamesAreRecordedAndLoggedSafely(t *testing.T) {
	s := newSite(t, "")
	p := start(s, noRescans)
	for _, name := range []string{"a b", "line\n<0>break", "\x1b[2J", "latin\xe9", "100%s", strings.Repeat("n", 255)} {
		systest.Must(t, os.Mkdir(s.Root+"/etc/"+name, 0o755))
		s.Save("/etc/"+name+"/"+name, "text")
	}
	s.AwaitRecorded()
	if got := len(s.News()); got != 6*4 {
		t.Errorf("%d entries, want 24", got)
	}
	s.Save("/etc/latin\xe9/latin\xe9", "edited")
	s.Expect("/etc/latin\xe9/latin\xe9 changed")
	for _, text := range []string{`/etc/line\n<0>break created`, `/etc/\x1b[2J created`, `/etc/latin\xe9 created`, "/etc/100%s created"} {
		p.AwaitLog(text)
	}
	p.ExpectLogged("\x1b", 0)
	p.ExpectLogged("\n<0>", 0)
}

func TestPrivateKeyIsInNoPackAndNoLog(t *testing.T) {
	const body = "MC4CAQAwBQYDK2VwBCIEIHRoaXMgaXMgbm90IGEgcmVhbCBrZXkgYXQgYWxs"
	s := newSite(t, "mkdir etc/app; echo plain-text >etc/app/x.conf")
	p := start(s)
	s.Save("/etc/app/x.conf", "-----BEGIN PRIVATE KEY-----\n"+body+"\n-----END PRIVATE KEY-----\n")
	if e := s.Expect("/etc/app/x.conf changed")[0]; e.Withheld != entry.Secret {
		t.Errorf("recorded %+v", e)
	}
	p.Stop()
	decoder, err := zstd.NewReader(strings.NewReader(s.Shell("cat " + s.Home.Dir + "/objects/*")))
	systest.Must(t, err)
	defer decoder.Close()
	packs, err := io.ReadAll(decoder)
	systest.Must(t, err)
	if !strings.Contains(string(packs), "plain-text") || strings.Contains(string(packs)+p.Log(), body) {
		t.Errorf("the packs hold %q, and the log %q", packs, p.Log())
	}
}

func TestFileThatNeverSettlesIsRecordedAsStillChanging(t *testing.T) {
	s := newSite(t, ": >etc/busy")
	start(s, func(c *record.Config) { c.Settle.Slow, c.Settle.Longest = never, 200*time.Millisecond })
	file, err := os.OpenFile(s.Root+"/etc/busy", os.O_WRONLY, 0)
	systest.Must(t, err)
	defer file.Close()
	_, err = file.WriteString("half")
	systest.Must(t, err)
	if e := s.AwaitContent("/etc/busy", "half"); e.Note != entry.StillChanging {
		t.Errorf("note %q", e.Note)
	}
}
