package alert

import (
	"testing"

	"smartconfig/analyzer/internal/check"
	"smartconfig/shared/machine"
	"smartconfig/shared/systest"
)

func newBoard(t *testing.T) (board *Board, root string) {
	t.Helper()
	root = systest.Root(t, nil)
	m, err := machine.Open(root, "")
	systest.Must(t, err)
	t.Cleanup(m.Close)
	board, err = NewBoard(m)
	systest.Must(t, err)
	return board, root
}

func TestABlockerIsFreshUntilPostedAndAgainIfItComesBack(t *testing.T) {
	board, root := newBoard(t)
	const broken = "UUID=0a1b2c3d-11 /data ext4 defaults 0 2\n"
	for i, step := range []struct {
		fstab string
		fresh int
	}{{broken, 1}, {broken, 0}, {"# moved down\n" + broken, 0}, {"", 0}, {broken, 1}} {
		systest.Write(t, root+"/etc/fstab", step.fstab)
		diagnosis, fresh, err := board.Look()
		systest.Must(t, err)
		if len(fresh) != step.fresh {
			t.Errorf("step %d has %d fresh faults, want %d", i, len(fresh), step.fresh)
		}
		systest.Must(t, board.Post(diagnosis.Blockers(), "notice"))
		diagnosis.Close()
	}
}

func TestOnlyAdministratorsCanReadTheNotice(t *testing.T) {
	systest.NeedRoot(t)
	board, root := newBoard(t)
	systest.Write(t, root+"/etc/group", "root:x:0:\nsudo:x:27:\n")
	systest.Must(t, board.Post(check.Findings{{ID: "one"}}, "broken\n"))
	const want = "notice 640 0\nnotice.sudo 640 27\nbroken\nbroken\n"
	if got := systest.Shell(t, board.dir, "stat -c '%n %a %g' notice*; cat notice*"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	systest.Must(t, board.Post(nil, ""))
	if got := systest.Shell(t, board.dir, "ls -A"); got != "told\n" {
		t.Errorf("without a blocker, it leaves %q", got)
	}
}

func TestRecheckAsksForAWarningOnlyIfTheBlockersDiffer(t *testing.T) {
	board, _ := newBoard(t)
	posted := check.Findings{{ID: "one"}, {ID: "two"}}
	systest.Must(t, board.Post(posted, "broken"))
	Recheck(board.machine, posted)
	systest.Shell(t, board.dir, "test ! -e due")
	Recheck(board.machine, posted[:1])
	systest.Shell(t, board.dir, "test -e due")
}
