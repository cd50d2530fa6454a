package checktest

import (
	"flag"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"smartconfig/analyzer/internal/check"
	"smartconfig/shared/systest"
)

// How many files each comparison makes, and from which seed.
var (
	Mutations    = flag.Int("mutations", 150, "how many mutated files to put to each real validator")
	MutationSeed = flag.Uint64("mutation-seed", 1, "the seed of those mutations")
)

// mutate makes one slip of the hand in a line that is in force.
func mutate(random *rand.Rand, text string) string {
	lines := strings.SplitAfter(text, "\n")
	n := random.IntN(len(lines))
	for len(strings.TrimSpace(lines[n])) < 2 || lines[n][0] == '#' {
		n = random.IntN(len(lines))
	}
	const keys = "abcdefghijklmnopqrstuvwxyzALNS0123456789 \t,:=()!\"'\\#%/*-_.@+"
	line := strings.TrimSuffix(lines[n], "\n")
	i, key := random.IntN(len(line)-1), string(keys[random.IntN(len(keys))])
	words := strings.Fields(line)
	w := random.IntN(len(words))
	slips := []string{
		line[:i] + line[i+1:],
		line[:i] + key + line[i:],
		line[:i] + key + line[i+1:],
		line[:i] + line[i+1:i+2] + line[i:i+1] + line[i+2:],
		line[:i+1],
		line + key,
		strings.Join(slices.Delete(slices.Clone(words), w, w+1), " "),
		strings.Join(slices.Insert(slices.Clone(words), w, words[w]), " "),
		strings.Replace(line, words[w], strings.ToLower(words[w]), 1),
		strings.Replace(line, words[w], strings.ToUpper(words[w]), 1),
	}
	switch choice := random.IntN(len(slips) + 3); choice - len(slips) {
	case 0: // joined with the next
		lines[n] = line + " "
	case 1: // copied to the end
		lines = append(lines, lines[n])
	case 2:
		lines[n] = ""
	default:
		lines[n] = slips[choice] + "\n"
	}
	return strings.Join(lines, "")
}

// ServerProgram returns the command that runs one of the server root's programs on the host.
func ServerProgram(dir, program string, args ...string) *exec.Cmd {
	libraries, _ := filepath.Glob(dir + "/usr/lib/*-linux-gnu")
	command := exec.Command(dir+program, args...)
	command.Env = []string{"LC_ALL=C", "LD_LIBRARY_PATH=" + strings.Join(append(libraries, libraries[0]+"/systemd", dir+"/usr/libexec/sudo"), ":")}
	return command
}

// Compare puts mutations of seeds to a real validator and to the built-in checks.
// Lockout has the parts of messages about files that are valid, yet let nobody in.
func Compare(t *testing.T, compared check.Check, path string, seeds, lockout []string, accepts func(file string) bool) {
	t.Helper()
	c := Open(t, ServerRoot(t), nil, false, compared)
	scratch := filepath.Join(t.TempDir(), filepath.Base(path))
	judge := func(text string) (accepted bool, findings check.Findings) {
		systest.Must(t, os.WriteFile(scratch, []byte(text), 0o600))
		return accepts(scratch), c.Run(check.Overlay{path: File(text)}).Findings.Concerning(path).AtLeast(check.Warning)
	}
	// What a seed already draws is no credit to a mutation of it.
	var before []check.Findings
	for _, seed := range seeds {
		accepted, findings := judge(seed)
		if !accepted {
			t.Fatalf("the validator rejects a seed:\n%s", seed)
		}
		before = append(before, findings)
		if accepted, findings := judge(CRLF(seed)); accepted != (len(findings.AtLeast(check.Blocker)) == 0) {
			t.Errorf("with CRLF, accepted = %v, yet: %v", accepted, findings)
		}
	}
	random := rand.New(rand.NewPCG(*MutationSeed, 0))
	var rejected, flagged, lockouts, falseBlockers int
	for i := range *Mutations {
		seed := seeds[i%len(seeds)]
		text := mutate(random, seed)
		accepted, findings := judge(text)
		findings = findings.Without(before[i%len(seeds)])
		changed := slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return strings.Contains("\n"+seed, "\n"+line+"\n") })
		switch blockers := findings.AtLeast(check.Blocker); {
		case !accepted && len(findings) > 0:
			rejected, flagged = rejected+1, flagged+1
		case !accepted:
			rejected++
			t.Logf("missed: %q", changed)
		case len(blockers) == 0:
		case slices.ContainsFunc(lockout, func(part string) bool { return strings.Contains(blockers[0].Message, part) }):
			lockouts++
			t.Logf("lockout: %q: %s", changed, blockers[0].Message)
		default:
			falseBlockers++
			t.Errorf("false blocker: %q: %s", changed, blockers[0].Message)
		}
	}
	t.Logf("%d mutations: %d rejected, %d of those flagged; of the rest %d lockouts, %d false blockers", *Mutations, rejected, flagged, lockouts, falseBlockers)
	if rejected == 0 || flagged*10 < rejected*9 {
		t.Errorf("flagged %d of %d rejected files", flagged, rejected)
	}
}

// DebianTool returns a program of an unpacked Debian package. Nothing is installed.
func DebianTool(t *testing.T, name string) string {
	t.Helper()
	systest.NeedRoot(t)
	output, err := exec.Command(script(t, "tools/ensure.sh"), name).Output()
	if err != nil {
		systest.Lacking(t, name+", which scripts/tools/ensure.sh unpacks")
	}
	return strings.TrimSpace(string(output))
}

// Pick returns one of the choices at random.
func Pick(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }
