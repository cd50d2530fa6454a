package torture

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"smartconfig/shared/systest"
)

// cell is one way for a machine's disks to be full, and a job to do there.
type cell struct {
	fstype    string
	shortage  systest.Shortage
	competing bool // a writer takes whatever is freed
	apart     bool // the store is on a filesystem of its own, which is full too
	job       string
}

func (c cell) String() string {
	writer := map[bool]string{false: "alone", true: "competing"}[c.competing]
	place := map[bool]string{false: "together", true: "apart"}[c.apart]
	return strings.Join([]string{c.fstype, string(c.shortage), writer, place, c.job}, "/")
}

var fullDiskJobs = map[string]func(*fullMachine){
	"undo":     (*fullMachine).undoTwice,
	"deleted":  func(m *fullMachine) { m.restoreTwice("rm -rf etc/*") },
	"loosened": func(m *fullMachine) { m.restoreTwice("chmod -R g+w etc") },
	"abort":    (*fullMachine).abortThenRestore,
	"upkeep":   (*fullMachine).purgePruneAndRepair,
}

func cells() []cell {
	if !*full {
		return []cell{
			{"ext4", systest.Blocks, false, false, "undo"},
			{"ext4", systest.Inodes, true, true, "abort"},
			{"ext4", systest.Blocks, false, false, "upkeep"},
			{"xfs", systest.Blocks, true, false, "abort"},
			{"btrfs", systest.Blocks, true, true, "deleted"},
			{"tmpfs", systest.Inodes, true, false, "deleted"},
		}
	}
	var all []cell
	for _, fstype := range systest.Filesystems {
		for _, shortage := range []systest.Shortage{systest.Blocks, systest.Inodes} {
			for _, job := range slices.Sorted(maps.Keys(fullDiskJobs)) {
				for choice := range 4 {
					c := cell{fstype, shortage, choice&1 != 0, choice&2 != 0, job}
					// A purge makes dozens of names. On btrfs each needs padding, which runs out if a writer takes it.
					beyondTheReserve := fstype == "btrfs" && shortage == systest.Inodes && c.competing && job == "upkeep"
					if !beyondTheReserve {
						all = append(all, c)
					}
				}
			}
		}
	}
	return all
}

func TestFullDisks(t *testing.T) {
	for _, c := range cells() {
		t.Run(c.String(), func(t *testing.T) {
			m := newFullMachine(t, c)
			fullDiskJobs[c.job](m)
			m.sc("fsck")

			// With room again, the index catches up, and nothing is found to have gone unrecorded.
			m.free()
			if recorded := m.sc("snapshot", "--json"); announcement.MatchString(recorded) {
				t.Errorf("history had missed this:\n%s", recorded)
			}
			m.sc("tag", "after")
			m.sc("fsck")
		})
	}
}

func TestFullBootAndHome(t *testing.T) {
	const menu, keys = "boot/grub/grub.cfg", "home/alice/.ssh/authorized_keys"
	for _, fstype := range []string{"ext4", "xfs"} {
		for _, shortage := range []systest.Shortage{systest.Blocks, systest.Inodes} {
			t.Run(fstype+"/"+string(shortage), func(t *testing.T) {
				m := &fullMachine{T: t, cell: cell{competing: *full}, root: t.TempDir()}
				for _, dir := range []string{"/boot", "/home"} {
					systest.SmallFilesystem(t, m.root+dir, fstype, 500)
					m.hogs = append(m.hogs, systest.NewHog(t, m.root+dir, shortage))
				}
				systest.Write(t, m.root+"/etc/passwd", "alice:x:1000:1000::/home/alice:/bin/sh\n")
				systest.Write(t, m.root+"/"+menu, strings.Repeat("set timeout=5\n", 3000)+"menuentry firmware {\n\tfwsetup\n}\n")
				systest.Write(t, m.root+"/"+keys, strings.Repeat("# no key yet\n", 400))
				systest.Shell(t, m.root, "chown -R 1000:1000 home/alice; chmod 700 home/alice/.ssh")
				m.sc("snapshot")
				m.sc("tag", "sound")
				describe := func() string {
					return systest.Shell(t, m.root, "find boot/grub home/alice -printf '%p %m %U\\n' | sort; cksum "+menu+" "+keys)
				}
				sound := describe()
				repair := func(damage string, commands ...string) {
					t.Helper()
					systest.Shell(t, m.root, damage)
					for _, command := range commands {
						m.fill()
						m.sc(strings.Fields(command)...)
					}
					m.free()
					if now := describe(); now != sound {
						t.Fatalf("after %q:\n%s\nwant:\n%s", commands, now, sound)
					}
					m.sc("snapshot") // This makes up the reserves.
				}
				const overwrite = "echo '# bad' | tee " + menu + " " + keys
				repair(overwrite, "undo --yes /"+menu, "undo --yes /"+keys)
				repair("rm -r "+menu+" home/alice/.ssh", "restore --yes --at sound /boot/grub /home/alice/.ssh")
				m.sc("try", "/boot/grub", "/home/alice/.ssh")
				repair(overwrite, "abort")
				m.sc("fsck")
			})
		}
	}
}

// fullMachine is a machine whose disks can be filled, as the built binaries see it.
type fullMachine struct {
	*testing.T
	cell
	root  string
	hogs  []*systest.Hog
	stops []func()
	sound map[string]string // its /etc at the tag "sound"
}

func newFullMachine(t *testing.T, c cell) *fullMachine {
	t.Helper()
	m := &fullMachine{T: t, cell: c, root: t.TempDir()}
	mount := func(dir string, inodes int) {
		systest.SmallFilesystem(t, dir, c.fstype, inodes)
		m.hogs = append(m.hogs, systest.NewHog(t, dir, c.shortage))
	}
	mount(m.root, rounds(3000, 28_000))
	if c.apart {
		mount(m.root+"/var", 3000)
	}
	m.populate(rounds(40, 700))
	m.sc("snapshot")
	m.sc("tag", "sound")
	m.sound = m.etc()
	return m
}

// populate makes an /etc that is shaped like a Debian server's, which has about
// 700 files, as many links, and 150 directories.
func (m *fullMachine) populate(files int) {
	random := rand.New(rand.NewPCG(*seed, 0))
	for i := range files {
		// Most directories have a few names, and some have hundreds.
		dir := fmt.Sprintf("%s/etc/program%d.d", m.root, random.IntN(1+random.IntN(files/4)))
		lines := 1 + random.IntN(80)
		if i%10 == 0 {
			lines = 100 << random.IntN(1+random.IntN(6))
		}
		systest.Write(m, fmt.Sprintf("%s/setting%d.conf", dir, i), noise(random, lines))
		target := fmt.Sprintf("../lib/unit%d", i)
		if i%5 == 0 {
			target = fmt.Sprintf("/usr/share/certificates/of/some/authority/with/a/long/name/%d", i)
		}
		links := fmt.Sprintf("%s/etc/links%d", m.root, random.IntN(1+random.IntN(12)))
		systest.Must(m, os.MkdirAll(links, 0o755))
		systest.Must(m, os.Symlink(target, fmt.Sprintf("%s/link-number-%d", links, i)))
	}
	for _, name := range []string{"first", "second"} {
		systest.Write(m, m.root+"/etc/"+name, noise(random, 300))
	}
}

func noise(random *rand.Rand, lines int) string {
	var text strings.Builder
	for line := range lines {
		fmt.Fprintf(&text, "option%d = %d\n", line, random.Uint32())
	}
	return text.String()
}

// etc describes every path in /etc.
func (m *fullMachine) etc() map[string]string {
	m.Helper()
	all := map[string]string{}
	systest.Must(m, filepath.WalkDir(m.root+"/etc", func(path string, d fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := d.Info()
		if err != nil {
			return err
		}
		var content []byte
		if d.Type().IsRegular() {
			content, err = os.ReadFile(path)
		}
		target, _ := os.Readlink(path) // only a link has one
		all[path] = fmt.Sprint(info.Mode(), target, string(content))
		return err
	}))
	return all
}

func (m *fullMachine) expectSound() {
	m.Helper()
	if now := m.etc(); !maps.Equal(now, m.sound) {
		m.Fatalf("/etc is not as it was: it has %d paths, and had %d", len(now), len(m.sound))
	}
}

// sc fails the test unless the command succeeds whole.
func (m *fullMachine) sc(args ...string) string {
	m.Helper()
	command := exec.Command(binaries+"/sc", append([]string{"--root", m.root}, args...)...)
	command.Env = []string{}
	output, err := command.CombinedOutput()
	if err != nil {
		m.Fatalf("sc %v: %v\n%s", args, err, output[max(0, len(output)-600):])
	}
	return string(output)
}

// fill may be called again, to take what the test has freed since.
func (m *fullMachine) fill() {
	m.Helper()
	m.pause()
	for _, hog := range m.hogs {
		hog.Fill(m)
		if m.competing {
			m.stops = append(m.stops, hog.Compete(m))
		}
	}
}

func (m *fullMachine) pause() {
	for _, stop := range m.stops {
		stop()
	}
	m.stops = nil
}

func (m *fullMachine) free() {
	m.Helper()
	m.pause()
	for _, hog := range m.hogs {
		hog.Free(m)
	}
}

var entryID = regexp.MustCompile(`"id":(\d+)`)

func (m *fullMachine) undoTwice() {
	var ids []string
	for _, name := range []string{"first", "second"} {
		systest.Write(m, m.root+"/etc/"+name, "broken\n")
		ids = append(ids, entryID.FindStringSubmatch(m.sc("snapshot", "--json"))[1])
	}
	for _, id := range ids {
		m.fill()
		m.sc("undo", "--yes", id)
	}
	m.expectSound()
}

func (m *fullMachine) restoreAfter(damage string) {
	m.Helper()
	systest.Shell(m, m.root, damage)
	m.fill()
	m.sc("restore", "--yes", "--at", "sound")
	m.expectSound()
}

func (m *fullMachine) restoreTwice(damage string) {
	m.restoreAfter(damage)
	m.restoreAfter(damage)
}

// abortThenRestore has no second abort, since no trial is armed on a full disk.
func (m *fullMachine) abortThenRestore() {
	m.sc("try")
	systest.Shell(m, m.root, "rm -r etc/program* etc/links*; echo abandoned >etc/first; echo new >etc/third")
	m.fill()
	m.sc("abort")
	m.expectSound()
	if log := m.sc("log", "-p", "/etc/first"); !strings.Contains(log, "abandoned") {
		m.Fatalf("history lacks what the abort replaced:\n%.600s", log)
	}
	m.restoreAfter("rm etc/second")
}

func (m *fullMachine) purgePruneAndRepair() {
	random := rand.New(rand.NewPCG(*seed, 1))
	for range 4 {
		systest.Write(m, m.root+"/etc/second", noise(random, 20_000))
		m.sc("snapshot")
	}
	systest.Shell(m, m.root, "rm etc/first")
	m.sc("snapshot")
	m.fill()
	m.sc("purge", "--yes", "/etc/first")
	m.fill()
	before := m.sc("log", "-p", "/etc/second")
	m.sc("prune", "--yes", "--keep", "0s")
	if m.sc("log", "-p", "/etc/second") == before {
		m.Fatal("the prune let nothing go")
	}
	systest.Shell(m, m.root, "rm var/lib/smartconfig/index/MANIFEST-*")
	m.fill()
	m.sc("fsck", "--repair")
}
