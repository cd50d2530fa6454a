package torture

import (
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"smartconfig/shared/entry"
	"smartconfig/shared/store"
	"smartconfig/shared/systest"
)

func TestKills(t *testing.T) {
	s := newStriker()
	inRuns(t, rounds(20, 1000), func(t *testing.T, random *rand.Rand, rounds int) {
		t.Helper()
		w := newWorld(t, random, t.TempDir(), store.Home{})
		for done := 0; done < rounds; {
			j := w.nextJob()
			announced, finished := s.run(w, j, func() {})
			if w.judge(j, announced, finished); !finished {
				done++
			}
		}
	})
	t.Log(s)
}

func TestPowerCuts(t *testing.T) {
	for _, fstype := range []string{"ext4", "xfs"} {
		t.Run(fstype, func(t *testing.T) {
			s := newStriker()
			inRuns(t, rounds(3, 100), func(t *testing.T, random *rand.Rand, rounds int) {
				t.Helper()
				disk := systest.NewDisk(t, fstype, 320<<20)
				w := newWorld(t, random, disk.Dir, store.Home{})
				for done := 0; done < rounds; {
					j := w.nextJob()
					w.syncFiles()
					// The power also goes just after a job that has ended, when most is at stake.
					announced, finished := s.run(w, j, func() { disk.CutPower(t) })
					w.Close()
					disk.Reboot(t)
					w.open(store.Home{})
					if w.judge(j, announced, finished); !finished {
						done++
					}
				}
			})
			t.Log(s)
		})
	}
}

// TestPowerCutsOnAFullDisk also recovers each restore while the disk is still full.
func TestPowerCutsOnAFullDisk(t *testing.T) {
	for _, fstype := range []string{"ext4", "xfs"} {
		t.Run(fstype, func(t *testing.T) {
			s := newStriker()
			inRuns(t, rounds(2, 50), func(t *testing.T, random *rand.Rand, rounds int) {
				t.Helper()
				disk := systest.NewDisk(t, fstype, 320<<20)
				hog := systest.NewHog(t, disk.Dir, systest.Blocks)
				w := newWorld(t, random, disk.Dir, store.Home{})
				for done := 0; done < rounds; {
					w.change()
					j := &job{before: w.disk(), after: w.disk()}
					w.planRestore(j)
					hog.Fill(t)
					announced, finished := s.run(w, j, func() { disk.CutPower(t) })
					w.Close()
					disk.Reboot(t)
					w.open(store.Home{})
					hog.Fill(t)
					w.judge(j, announced, finished)
					if !finished {
						done++
					}
					hog.Free(t)
					_, err := w.record()
					systest.Must(t, err)
					w.known = w.readHistory()
				}
			})
			t.Log(s)
		})
	}
}

// syncFiles makes the test's own edits durable, and nothing of the store's.
func (w *world) syncFiles() {
	paths := []string{"/etc", "/"}
	for path := range w.disk() {
		paths = append(paths, path)
	}
	for _, path := range paths {
		file, err := os.Open(w.root + path)
		systest.Must(w, err)
		systest.Must(w, cmp.Or(file.Sync(), file.Close()))
	}
}

// striker runs jobs through the binaries, and stops each at a random moment.
type striker struct {
	lengths           map[string]time.Duration // about how long each program and command takes
	struck            map[string]int
	spared, announced int
}

func newStriker() *striker {
	return &striker{lengths: map[string]time.Duration{}, struck: map[string]int{}}
}

func (s *striker) String() string {
	return fmt.Sprintf("struck: %v, and %d more just after their end; %d entries were announced", s.struck, s.spared, s.announced)
}

// announcement matches an entry in the output of "sc snapshot --json", and in the recorder's log.
var announcement = regexp.MustCompile(`(?m)^\{"id":(\d+),| (\d+) /etc/file\d `)

// run calls strike just before the kill, or once the job has ended by itself.
func (s *striker) run(w *world, j *job, strike func()) (announced []entry.ID, finished bool) {
	w.Helper()
	name, command := j.name(), exec.Command(binaries+"/sc", append([]string{"--root", w.root}, j.args...)...)
	if name == "snapshot" && s.lengths[name] > 0 && w.random.IntN(2) == 0 {
		name, command = "recorder", exec.Command(binaries+"/scd-recorder", "--root", w.root)
	}
	var output bytes.Buffer
	command.Env, command.Stdout, command.Stderr = []string{}, &output, &output
	systest.Must(w, command.Start())
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		_ = command.Wait() // its state is looked at below
	}()
	// The first job of each kind is only timed. The recorder never ends, and starts with a snapshot.
	began, length := time.Now(), s.lengths[name]
	if name == "recorder" {
		length = cmp.Or(length, s.lengths["snapshot"])
	}
	var due <-chan time.Time
	if length > 0 {
		due = time.After(time.Duration(w.random.Int64N(int64(length))))
	}
	select {
	case <-ended:
		// 3 is for a restore that met a gap, or a prune that could not reach its bound.
		if code := command.ProcessState.ExitCode(); code != 0 && code != 3 {
			w.Fatalf("%v: exit status %d\n%s", j.args, code, &output)
		}
		finished, length = true, cmp.Or(length, time.Since(began)*3/2)
	case <-due:
	}
	strike()
	_ = command.Process.Signal(unix.SIGKILL) // it may have ended
	<-ended
	finished = finished || command.ProcessState.ExitCode() == 0
	for _, match := range announcement.FindAllStringSubmatch(output.String(), -1) {
		id, _ := strconv.Atoi(match[1] + match[2])
		announced = append(announced, entry.ID(id))
	}
	// The window comes to rest where one job in five gets to its end, so that every stage is struck.
	if s.lengths[name] = length * 21 / 20; finished || bytes.Contains(output.Bytes(), []byte("baseline:")) {
		s.lengths[name] = length * 16 / 20
	}
	if finished {
		s.spared++
	} else {
		s.struck[name]++
	}
	s.announced += len(announced)
	return announced, finished
}
