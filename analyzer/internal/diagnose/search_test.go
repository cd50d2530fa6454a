package diagnose

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"smartconfig/analyzer/internal/action"
	"smartconfig/analyzer/internal/restore"
	"smartconfig/shared/entry"
	"smartconfig/shared/machine"
	"smartconfig/shared/scan"
	"smartconfig/shared/store"
	"smartconfig/shared/systest"
)

// editable is a file that a story edits. Its fault is one line, which is a blocker wherever it stands.
type editable struct{ path, sound, fault string }

var editables = []editable{
	{"/etc/sudoers", "root ALL=(ALL) ALL\n", "root ALL=(ALL ALL\n"},
	{"/etc/ssh/sshd_config", "PermitRootLogin yes\n", "Prot 2222\n"},
	{"/etc/motd", "hello\n", ""}, // No check reads it.
}

// story is a machine with a random history, and the truth about that history.
type story struct {
	*testing.T
	root    string
	machine *machine.Machine
	edits   int
	// brokenBy has, for each path that is broken now, the entry that last brought its
	// fault in. That is zero for an edit that is not recorded.
	brokenBy map[string]entry.ID
}

func newStory(t *testing.T) *story {
	t.Helper()
	root := systest.Root(t, map[string]string{
		"etc/passwd":                   "root:x:0:0::/root:/bin/sh\nsshd:x:100:100::/:/bin/false\n",
		"etc/group":                    "root:x:0:\n",
		"etc/shadow":                   "root:$y$j9T$salt$hash:20000:0:99999:7:::\nsshd:!:1::::::\n",
		"etc/ssh/ssh_host_ed25519_key": "host key\n",
	})
	systest.Shell(t, root, `mkdir -p bin usr/bin usr/sbin; chmod 600 etc/shadow etc/ssh/*key
		for program in bin/sh usr/bin/sudo usr/sbin/sshd; do echo program >$program; chmod 755 $program; done`)
	m, err := machine.Open(root, "")
	systest.Must(t, err)
	t.Cleanup(m.Close)
	s := &story{T: t, root: root, machine: m, brokenBy: map[string]entry.ID{}}
	for _, file := range editables {
		s.write(file, false)
	}
	s.record()
	return s
}

// write gives the file content that it has never had, and moves its fault to another line.
func (s *story) write(file editable, broken bool) {
	s.edits++
	content := fmt.Sprintf("# edit %d\n", s.edits)
	if s.edits%2 == 0 {
		content += "\n"
	}
	content += file.sound
	if broken {
		content += file.fault
	}
	systest.Write(s, filepath.Join(s.root, file.path), content)
}

func (s *story) record() entry.ID {
	writer, err := s.machine.Lease(store.LeaseOptions{})
	systest.Must(s, err)
	defer writer.Close()
	_, err = s.machine.LoadRules(&writer.View)
	systest.Must(s, err)
	_, err = scan.New(s.machine).Record(writer, scan.Recording{Origin: entry.Auto})
	systest.Must(s, err)
	return writer.Last()
}

// edit breaks a file, mends it, or most often changes it and leaves it as it was in that respect.
func (s *story) edit(random *rand.Rand, recorded bool) {
	file := editables[random.IntN(len(editables))]
	_, wasBroken := s.brokenBy[file.path]
	broken := wasBroken
	if file.fault != "" && random.IntN(3) == 0 {
		broken = !wasBroken
	}
	s.write(file, broken)
	var id entry.ID
	if recorded {
		id = s.record()
	}
	if !broken {
		delete(s.brokenBy, file.path)
	} else if !wasBroken {
		s.brokenBy[file.path] = id
	}
}

// faults diagnoses the machine, and returns its blockers by path.
func (s *story) faults() map[string]Fault {
	d, err := Examine(s.machine)
	systest.Must(s, err)
	defer d.Close()
	faults := map[string]Fault{}
	for _, f := range d.Faults {
		if f.Blocks() {
			faults[f.Findings[0].Path] = f
		}
	}
	return faults
}

func (s *story) apply(fix action.Restore) {
	view, err := s.machine.Home.Read()
	systest.Must(s, err)
	selector, err := fix.Target.Select(view)
	view.Close()
	systest.Must(s, err)
	engine := &restore.Engine{Machine: s.machine, By: func() entry.Author { return entry.Author{Program: "sc"} }}
	_, err = engine.Run(selector, fix.Options())
	systest.Must(s, err)
}

// Faults come and go among innocent edits to the same files, and the last edit may be unrecorded.
func TestTheChangeThatLastBroughtAFaultIsBlamedAndItsFixMendsIt(t *testing.T) {
	systest.NeedRoot(t) // The checks expect root to own sudoers.
	const stories = 12
	blamed := 0
	for seed := range uint64(stories) {
		random := rand.New(rand.NewPCG(seed, 1))
		s := newStory(t)
		for range 1 + random.IntN(20) {
			s.edit(random, true)
		}
		s.edit(random, random.IntN(2) == 0)

		faults := s.faults()
		if len(faults) != len(s.brokenBy) {
			t.Fatalf("seed %d: %d faults for the broken paths %v", seed, len(faults), s.brokenBy)
		}
		for path, want := range s.brokenBy {
			f := faults[path]
			if f.Cause == nil || f.Cause.After.Path != path || f.Cause.After.ID != want {
				t.Fatalf("seed %d: %s was broken by entry %v, but the cause is %+v", seed, path, want, f.Cause)
			}
			if !f.Fix.Proven() {
				t.Fatalf("seed %d: no fix is proven for %s", seed, path)
			}
			s.apply(f.Fix.Action.(action.Restore))
			blamed++
		}
		if left := s.faults(); len(left) > 0 {
			t.Fatalf("seed %d: the fixes left %v", seed, left)
		}
	}
	if blamed < stories/2 {
		t.Errorf("only %d faults in %d stories, which tests too little", blamed, stories)
	}
}
