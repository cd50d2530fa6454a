package main

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/rogpeppe/go-internal/testscript"

	"smartconfig/analyzer/internal/bundle"
	"smartconfig/analyzer/internal/restore"
	"smartconfig/analyzer/internal/seed"
	"smartconfig/analyzer/internal/trial"
	"smartconfig/shared/entry"
	recorded "smartconfig/shared/machine"
	"smartconfig/shared/s3test"
	"smartconfig/shared/systest"
)

// web1 and canary turn a server into a source and a target that differ in every way.
const (
	web1 = `
echo web1 >hostname; echo 10.0.0.1 web1 >>hosts; printf 'ID=debian\nVERSION_ID="12"\n' >os-release
echo web1 public >ssh/ssh_host_ed25519_key.pub
mkdir -p app/conf.d was-link; echo workers=8 >app/app.conf; : >app/conf.d/empty; ln -s app.conf app/current
echo inside >was-link/file; ln -s app was-dir; echo hello >motd; chmod 664 motd; echo 'password = hunter2xyzzy' >db.conf
echo MaxAuthTries 3 >>ssh/sshd_config
`
	canary = `
echo canary >hostname; echo fedcba9876543210fedcba9876543210 >machine-id; printf 'ID=debian\nVERSION_ID="12"\n' >os-release
echo canary key >ssh/ssh_host_ed25519_key; echo canary public >ssh/ssh_host_ed25519_key.pub
mkdir -p extra/deep was-dir ../outside; echo x >extra/deep/file; echo y >was-dir/file; ln -s ../outside was-link; echo hello >motd
`
	// picture describes every path of a root but those of its store.
	picture = `find . -path ./var -prune -o -path ./.smartconfig-trial -prune -o ! -name . -printf '%p %y %m %U:%G %l\n' -type f -exec cksum {} + | sort`
)

// makeSiblings is the transcripts' "siblings": web1, recorded, in src, and a
// canary without a store in m. Scratch space goes to tmp.
func makeSiblings(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Setenv("TMPDIR", ts.MkAbs("tmp"))
	ts.Setenv("PICTURE", picture)
	ts.Check(ts.Exec("sh", "-ec", "umask 022; mkdir src tmp; (cd src;"+server+web1+"); cd m;"+server+canary))
	ts.Check(ts.Exec("sc", "--root", "src", "snapshot"))
}

var printedHash = regexp.MustCompile(`(?m)^sha256 (\w+)$`)

// exportSource is the transcripts' "export". It records src, writes web1.sc, and sets $HASH.
func exportSource(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec("sc", "--root", "src", "snapshot"))
	ts.Check(ts.Exec("sc", append([]string{"--root", "src", "export", "-o", "web1.sc"}, args...)...))
	ts.Setenv("HASH", printedHash.FindStringSubmatch(ts.ReadFile("stdout"))[1])
}

func seedComesFromABucket(p *pusher) {
	p.push(0, "pushed")
	first := p.log()[0].ID.String()
	p.changed("second")
	p.push(0, "pushed")
	signer, scratch := printedSigner.FindString(p.sh("cat var/lib/smartconfig/replicas/*.json")), p.TempDir()
	seed := []string{"seed", "--from", p.url, "--host", "web1", "--signer", signer, "-i", p.identity, "--yes", "--verify", "true"}
	p.machine = newMachine(p.T, "mkdir -p etc; echo canary >etc/hostname")

	p.env = append(s3test.Writer.Env(), "TMPDIR="+scratch)
	p.expect(1, "refused the credentials", seed...)
	p.sh("[ ! -e var ] && [ ! -e etc/motd ]")

	p.env = append(s3test.Admin.Env(), "TMPDIR="+scratch)
	for want, at := range map[string][]string{"second": nil, "first": {"--at", first}} {
		if requests := p.expect(0, "seeded 1 path from web1", append(seed, at...)...); strings.Trim(requests, "GET ") != "" {
			p.Errorf("a seed made the requests %q", requests)
		}
		if got := p.sh("cat etc/hostname etc/motd; ls -A " + scratch); strings.TrimSpace(got) != "canary\n"+want {
			p.Errorf("at %q: got %q", at, got)
		}
	}
}

// exportFile returns a file in the documented format, with a body that is repeated.
func exportFile(body string, repeats int, declared int64) []byte {
	packer, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1))
	packed := bytes.Repeat(packer.EncodeAll([]byte(body), nil), repeats)
	const header = "\x5d\x2a\x4d\x18\x56\x00\x00\x00smartconfig export format 1\nunpacked %020d\nlength %020d\n"
	return append(fmt.Appendf(nil, header, declared, 94+len(packed)), packed...)
}

func TestBadFilesAreRefusedInLittleMemory(t *testing.T) {
	t.Parallel()
	m := newMachine(t, server+canary)
	before, dir := m.sh(picture+"; ls -A"), t.TempDir()
	const escape = "path \"/etc\" kind=dir mode=0755\npath \"/etc/../outside/d\" kind=dir mode=0755\n"
	zeros, sound := strings.Repeat("\x00", 1<<20), exportFile(escape, 1, int64(len(escape)))
	for _, c := range []struct {
		want string
		file []byte
	}{
		{"its SHA-256 is not the one given", sound},
		{"it is cut short", sound[:len(sound)-1]},
		{"not a plain, absolute path", sound},
		{"it unpacks to 16 GiB, over the limit of 1.0 GiB", exportFile(zeros, 16<<10, 16<<30)},
		{"a line is over the limit", exportFile(zeros, 16<<10, 64<<20)},
		{"its paths and attributes are over the limit", exportFile(`scope "`+strings.Repeat("#", 1<<20)+"\"\n", 16<<10, 64<<20)},
	} {
		path, hash := filepath.Join(dir, "bad.sc"), sha256.Sum256(c.file)
		if systest.Write(t, path, string(c.file)); strings.Contains(c.want, "SHA-256") {
			hash[0]++
		}
		// The limit counts the address space that Go maps for its heap, 64 MiB at a time.
		command := exec.Command("sh", "-c", `ulimit -d 196608; exec "$@"`, "sh", "sc", "--root", m.root, "import", "--yes", path, fmt.Sprintf("--sha256=%x", hash))
		command.Env = append(os.Environ(), "TMPDIR="+dir, "GOMAXPROCS=2")
		output, _ := command.CombinedOutput()
		if command.ProcessState.ExitCode() != 1 || !strings.Contains(string(output), c.want) {
			t.Errorf("got %v: %.300s, want %q", command.ProcessState, output, c.want)
		}
		if left, _ := os.ReadDir(dir); m.sh(picture+"; ls -A") != before || len(left) != 1 {
			t.Errorf("%s: something was changed, or left: %v", c.want, left)
		}
	}
}

// A copy of the root, taken after a step, is what a kill there would leave.
func TestKilledImportEndsInADocumentedState(t *testing.T) {
	t.Parallel()
	source, target := newMachine(t, server+web1), newMachine(t, server+canary)
	file := filepath.Join(t.TempDir(), "web1.sc")
	source.sc("snapshot")
	hash := printedHash.FindStringSubmatch(source.sc("export", "-o", file))[1]
	old := target.sh(picture)
	killed := killedImports(target, file, hash)
	seeded := target.sh(picture)
	if len(killed) < 15 || seeded == old {
		t.Fatalf("the import took %d steps", len(killed))
	}
	for step, root := range killed {
		t.Run(step, func(t *testing.T) {
			t.Parallel()
			m := machine{t, root}
			m.sc("recover")
			status, _ := m.command("status").Output() // the exit code depends on the step
			switch now := m.sh(picture); {
			case now != old && now != seeded:
				t.Fatalf("neither old nor new:\n%s", now)
			case bytes.Contains(status, []byte(" is open")):
				m.sc("abort")
			case now == seeded && bytes.Contains(status, []byte(": committed")):
				return
			}
			if now := m.sh(picture + "; [ ! -e .smartconfig-trial ]"); now != old {
				t.Fatalf("not as it was:\n%s\n%s", now, status)
			}
			if m.sc("import", file, "--sha256", hash, "--yes", "--verify", "true"); m.sh(picture) != seeded {
				t.Error("the same import then ends otherwise")
			}
			m.sc("diff", "--exit-code")
		})
	}
}

// killedImports imports and commits a file, and returns a copy of the root from
// after each kind of step, and after each path that was put in place.
func killedImports(target machine, file, hash string) map[string]string {
	var mutex sync.Mutex
	copies, placed := map[string]string{}, 0
	kill := func(step string) {
		mutex.Lock()
		defer mutex.Unlock()
		if step == string(restore.Placed) {
			placed++
			step += fmt.Sprint(placed)
		}
		if copies[step] == "" {
			killed := newMachine(target.T, "tar -C "+target.root+" --exclude=ballast -c . | tar -xp")
			copies[step] = killed.root
		}
	}
	opened, err := recorded.Open(target.root, "")
	systest.Must(target, err)
	defer opened.Close()
	engine := &restore.Engine{Machine: opened, By: func() entry.Author { return entry.Author{} }, Checkpoint: func(phase restore.Phase) { kill(string(phase)) }}
	trials := &trial.Manager{Engine: engine, Checkpoint: func(step trial.Step) { kill(string(step)) }}
	pinned, err := entry.ParseHash(hash)
	systest.Must(target, err)
	source, err := bundle.Admit(file, pinned, target.root)
	systest.Must(target, err)
	defer source.Close()
	proposal, err := seed.Propose(engine, source, seed.Options{})
	systest.Must(target, err)
	armed, _, err := proposal.Place(trials, seed.Terms{Origin: seed.OriginOf(source, hash)})
	systest.Must(target, err)
	_, err = trials.Conclude(armed.ID, "true")
	systest.Must(target, err)
	return copies
}
