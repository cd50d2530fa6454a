package main

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/rogpeppe/go-internal/txtar"

	"smartconfig/shared/systest"
)

// planter writes the programs' files with made-up secrets, and looks for those in output.
type planter struct {
	machine
	random *rand.Rand
	// paths has the file of each secret, and seen the first output that showed one.
	paths, seen map[string]string
}

func (p *planter) draw(alphabet string, n int) string {
	text := make([]byte, n)
	for i := range text {
		text[i] = alphabet[p.random.IntN(len(alphabet))]
	}
	return string(text)
}

func (p *planter) makeUp(shape string) string {
	const (
		digits  = "0123456789"
		hex     = digits + "abcdef"
		letters = "abcdefghijklmnopqrstuvwxyz"
		mixed   = digits + letters + "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	)
	switch shape {
	case "word":
		return p.draw(letters, 12)
	case "password":
		return "P" + p.draw(letters, 9) + "!" + p.draw(digits, 2)
	case "digits":
		return p.draw(digits, 12)
	case "hex":
		return p.draw(hex, 32)
	case "token":
		return p.draw(mixed, 32)
	case "uuid":
		return strings.Join([]string{p.draw(hex, 8), p.draw(hex, 4), p.draw(hex, 4), p.draw(hex, 4), p.draw(hex, 12)}, "-")
	case "base64":
		return base64.StdEncoding.EncodeToString([]byte(p.draw(mixed, 32)))
	case "crypt":
		return "$6$" + p.draw(mixed, 8) + "$" + p.draw(mixed, 43)
	}
	p.Fatalf("unknown shape %q", shape)
	return ""
}

// plant writes every file anew, and returns their paths.
func (p *planter) plant() (paths []string) {
	archive, err := txtar.ParseFile("testdata/programs/secrets.txtar")
	systest.Must(p, err)
	marker := regexp.MustCompile(`«\w+»`)
	for _, file := range archive.Files {
		heading := strings.Fields(file.Name)
		content := marker.ReplaceAllStringFunc(string(file.Data), func(shape string) string {
			secret := p.makeUp(strings.Trim(shape, "«»"))
			p.paths[secret] = heading[0]
			return secret
		})
		target := filepath.Join(p.root, heading[0])
		_, missing := os.Stat(target)
		systest.Write(p, target, content)
		paths = append(paths, "/"+heading[0])
		if missing == nil {
			continue
		}
		for _, text := range heading[1:] {
			mode, err := strconv.ParseUint(text, 8, 32)
			systest.Must(p, err)
			systest.Must(p, os.Chmod(target, fs.FileMode(mode)))
			target = filepath.Dir(target)
		}
	}
	return paths
}

func (p *planter) inspect(what string, output []byte) {
	for secret := range p.paths {
		if p.seen[secret] == "" && bytes.Contains(output, []byte(secret)) {
			p.seen[secret] = what
		}
	}
}

// run inspects all that a command prints. It may refuse or find faults, but must be understood.
func (p *planter) run(args ...string) []byte {
	p.Helper()
	command := p.command(args...)
	output, _ := command.CombinedOutput()
	if code := command.ProcessState.ExitCode(); !slices.Contains([]int{0, 1, 3}, code) {
		p.Fatalf("sc %q exited with %d: %s", args, code, output)
	}
	p.inspect("sc "+strings.Join(args, " "), output)
	return output
}

func (p *planter) runBothWays(commands ...string) {
	p.Helper()
	for _, command := range commands {
		p.run(strings.Fields(command)...)
		p.run(strings.Fields(command + " --json")...)
	}
}

// inspectCopies looks into an export, and into a machine that is seeded from this one.
func (p *planter) inspectCopies() {
	file := filepath.Join(p.TempDir(), "export.sc")
	p.run("export", "-o", file)
	packed, err := os.ReadFile(file)
	systest.Must(p, err)
	unpacker, err := zstd.NewReader(nil)
	systest.Must(p, err)
	defer unpacker.Close()
	unpacked, err := unpacker.DecodeAll(packed, nil)
	systest.Must(p, err)
	p.inspect("an export", unpacked)

	target := newMachine(p.T, "umask 022;"+server)
	p.inspect("sc seed", []byte(target.sc("seed", "--from", p.root, "--yes", "--verify", "true")))
	seeded := target.sh("find etc -type f -exec cat {} +")
	p.inspect("a seed", []byte(seeded))
	if !strings.Contains(seeded, "nothing secret") || !bytes.Contains(unpacked, []byte("nothing secret")) {
		p.Error("a public file was not copied")
	}
}

// inspectPulled reads a store that was rebuilt from a replica, on a machine that has none of the files.
func (p *planter) inspectPulled() {
	far, home := filepath.Join(p.TempDir(), "far"), filepath.Join(p.TempDir(), "home")
	p.sh("echo web1 >etc/hostname")
	signer := regexp.MustCompile(`sc1[a-z2-7]{52}`).FindString(p.sc("push", far, "--plaintext"))
	other := newMachine(p.T, ":")
	other.sc("--home", home, "pull", far, "--host", "web1", "--signer", signer)
	p.inspect("a pulled store", []byte(other.sc("--home", home, "log", "-p", "-n", "0")))
}

func TestNoPlantedSecretIsShownOrCopied(t *testing.T) {
	m := newMachine(t, "umask 022;"+server+"rm shadow; echo nothing secret >motd")
	p := &planter{m, rand.New(rand.NewPCG(4, 4)), map[string]string{}, map[string]string{}}
	paths := p.plant()
	recorder := m.startRecorder()
	m.sc("snapshot")
	m.sc("tag", "planted")
	p.plant()
	m.sc("snapshot")
	recorder.end(syscall.SIGTERM)
	journal, err := os.ReadFile(recorder.journal)
	systest.Must(t, err)
	p.inspect("the recorder's log", journal)

	p.plant()
	p.runBothWays("diff", "status", "check", "restore --at planted /etc --dry-run", "snapshot")
	p.runBothWays("log -p -n 0", "diff --at planted", "show "+m.log()[0].Set)
	p.run("warn")
	for _, path := range paths {
		p.run("cat", path)
	}
	p.inspectCopies()

	// Opening every file reveals neither what was in it nor the edit that follows.
	m.sh("chmod -R 777 etc")
	m.sc("snapshot")
	p.plant()
	p.runBothWays("diff", "status", "snapshot", "log -p -n 0")
	for _, path := range []string{"/etc/shadow", "/etc/ldap.secret", "/etc/racoon/psk.txt", "/etc/matrix-synapse/homeserver.signing"} {
		screen := m.onTerminal("", nil, "undo", path, "--dry-run", "--force")
		p.inspect("a plan on a terminal", []byte(screen))
		if !strings.Contains(screen, "(masked; see --reveal)") {
			t.Errorf("the plan for %s has no diff:\n%s", path, screen)
		}
	}
	m.sh("chmod -R go-w etc")
	m.sc("snapshot")
	p.inspectCopies()
	p.inspectPulled()

	var leaks []string
	for secret, where := range p.seen {
		leaks = append(leaks, fmt.Sprintf("%s: %s is in %s", p.paths[secret], secret, where))
	}
	slices.Sort(leaks)
	if len(leaks) > 0 {
		t.Errorf("%d of %d secrets leak:\n%s", len(leaks), len(p.paths), strings.Join(leaks, "\n"))
	}

	// The search above is worth something only if the secrets were there to be found.
	revealed := m.sc("log", "-p", "-n", "0", "--reveal")
	for secret, path := range p.paths {
		if !strings.Contains(revealed, secret) {
			t.Errorf("%s: --reveal does not show %s", path, secret)
		}
	}
}

// On a fresh server, nothing is hidden but the example of a password in one stock
// file, even after every file has been closed and opened again.
func TestFreshServerIsReadable(t *testing.T) {
	systest.NeedRoot(t)
	built, err := exec.Command("../../../scripts/server-root.sh", "--built").Output()
	if err != nil {
		systest.Lacking(t, "the root that scripts/server-root.sh builds")
	}
	m := newMachine(t, "rm -rf etc; cp -a '"+strings.TrimSpace(string(built))+"/etc' .")
	m.sh(`umask 077; mkdir -p boot/grub root/.ssh etc/netplan; chmod 755 boot boot/grub etc/netplan
echo 'linux /vmlinuz root=/dev/sda1 ro' >boot/grub/grub.cfg
echo 'ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOq7 bob@host' >root/.ssh/authorized_keys
echo 'network: {version: 2}' >etc/netplan/50-cloud-init.yaml`)
	m.sc("snapshot")
	m.sh("chmod -R o-rwx etc")
	m.sc("snapshot")
	m.sc("undo", m.log()[0].Set, "--yes")
	m.sh(`find etc boot root -type f -exec sh -c 'for f; do echo "# edited" >>"$f"; done' sh {} +`)
	m.sc("snapshot")

	diffs := func(args ...string) map[string]string {
		byPath := map[string]string{}
		for line := range strings.Lines(m.sc(append([]string{"log", "-p", "-n", "0", "--json"}, args...)...)) {
			var e struct{ Path, Diff string }
			systest.Must(t, json.Unmarshal([]byte(line), &e))
			byPath[e.Path] += e.Diff
		}
		return byPath
	}
	shown, whole := diffs(), diffs("--reveal")
	var masked []string
	for path := range whole {
		if shown[path] != whole[path] {
			masked = append(masked, path)
		}
	}
	slices.Sort(masked)
	if want := []string{"/etc/debconf.conf"}; !slices.Equal(masked, want) {
		t.Errorf("masked: %q, want %q", masked, want)
	}
	for _, path := range []string{"/etc/sudoers", "/etc/shadow", "/boot/grub/grub.cfg", "/root/.ssh/authorized_keys", "/etc/netplan/50-cloud-init.yaml"} {
		if !strings.Contains(shown[path], "\n+# edited\n") {
			t.Errorf("the edit of %s is not shown:\n%s", path, shown[path])
		}
	}
}
