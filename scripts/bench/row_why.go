package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"time"

	"smartconfig/scripts/demo/scratch"
)

// A broken history has ten rounds in which each of a hundred files changes. One of those changes spoils a line.
const (
	brokenFiles  = 100
	brokenRounds = 10
	guiltyPath   = "/etc/app/37.conf"
	guiltyRound  = 6
)

func brokenRound(n int) scratch.Tree {
	var tree scratch.Tree
	for i := range brokenFiles {
		path := fmt.Sprintf("/etc/app/%02d.conf", i)
		state := "fine"
		if path == guiltyPath && n >= guiltyRound {
			state = "foul"
		}
		tree = append(tree, scratch.File{Path: path, Mode: 0o644, Content: fmt.Appendf(nil, "state = %s\n# %s\nround = %02d\n", state, path, n)})
	}
	return tree
}

// whyAnswer is what the row reads of sc why --json.
type whyAnswer struct {
	Cause   struct{ Path string }
	Proven  bool
	Runs    int
	FoundIn int `json:"found_in"`
}

// why times the search for one change among a thousand, with grep for the command that fails.
func why(b *bench) error {
	if os.Geteuid() != 0 {
		b.table.note("Timing sc why takes root, for its views.")
		return nil
	}
	const alone, bisect = "the command alone", "git bisect run"
	k, err := b.scWithBrokenHistory()
	if err != nil {
		return err
	}
	var answer whyAnswer
	contenders := []contender{scWhy(k, &answer), {
		name: alone, dir: k.site.dir, check: func() error { return nil },
		run: func() error { return execute(k.site.command("grep", "-q", "state", k.site.path(guiltyPath))) },
	}}
	if program, ok := b.findTool("git"); ok {
		g, err := b.gitWithBrokenHistory(program)
		if err != nil {
			return err
		}
		contenders = append(contenders, gitBisect(bisect, g))
	}
	times, err := b.race(warm, contenders...)
	if err != nil {
		return err
	}
	const input = "1,000 changes"
	whole := times[product.name]
	added := quantity{whole.value/float64(answer.Runs) - times[alone].value, whole.unit}
	b.table.add(result{work: "why, with its proof", input: input, ours: whole, peer: bisect, theirs: times[bisect], targets: []target{underPeer}})
	b.table.add(result{work: "why, added to each run", input: input, ours: added, targets: []target{atMost(timeOf(30 * time.Millisecond))}})
	b.table.add(result{work: "why, to find the entry", input: input, ours: quantity{float64(answer.FoundIn), "runs"}, targets: []target{atMost(quantity{12, "runs"})}})
	b.table.note("sc why makes %d more runs for the lines, the proof and the fix. git bisect does none of those.", answer.Runs-answer.FoundIn)
	return nil
}

func (b *bench) scWithBrokenHistory() (sc, error) {
	k, err := b.newSC(brokenRound(0))
	if err != nil {
		return k, err
	}
	// The command runs inside the site, and so needs its libraries there.
	const install = `cp --parents $(command -v grep) $(ldd $(command -v grep) | grep -o '/[^ ]*') .`
	if err := execute(k.site.command("sh", "-c", install)); err != nil {
		return k, err
	}
	for n := range brokenRounds + 1 {
		for _, file := range brokenRound(n) {
			if err := overwrite(k.site.path(file.Path), file.Content); err != nil {
				return k, err
			}
		}
		if err := k.snapshot(); err != nil {
			return k, err
		}
	}
	return k, nil
}

func scWhy(k sc, answer *whyAnswer) contender {
	run := func() ([]byte, error) {
		out, err := output(k.command("why", "--json", "--", "grep", "-q", "fine", guiltyPath))
		if exitCode(err) == 3 {
			return out, nil
		}
		return out, err
	}
	return printer(product.name, k.site, run, func(out []byte) error {
		if err := json.Unmarshal(out, answer); err != nil {
			return err
		}
		if !answer.Proven || answer.Cause.Path != guiltyPath {
			return fmt.Errorf("want %s proven in: %s", guiltyPath, out)
		}
		return nil
	})
}

// gitWithBrokenHistory makes a commit of each change, with its path and round for a message.
func (b *bench) gitWithBrokenHistory(program string) (git, error) {
	s, err := b.newSite(brokenRound(0))
	k := git{s, program}
	if err != nil {
		return k, err
	}
	if err := k.reset(); err != nil {
		return k, err
	}
	var stream bytes.Buffer
	for n := range brokenRounds + 1 {
		for _, file := range brokenRound(n) {
			fmt.Fprintf(&stream, "commit refs/heads/main\ncommitter bench <bench@example.invalid> now\ndata <<.\n%s %d\n.\n", file.Path, n)
			fmt.Fprintf(&stream, "M 644 inline %s\ndata <<.\n%s.\n", belowEtc(file.Path), file.Content)
		}
	}
	fastImport := k.command("fast-import", "--quiet", "--date-format=now")
	fastImport.Stdin = &stream
	if err := execute(fastImport); err != nil {
		return k, err
	}
	return k, execute(k.command("reset", "-q", "--hard"))
}

// gitBisect includes the reset, without which the files would be left as they once were.
func gitBisect(name string, k git) contender {
	run := func() ([]byte, error) {
		if err := execute(k.command("bisect", "start", "main", fmt.Sprint("main~", brokenFiles*brokenRounds))); err != nil {
			return nil, err
		}
		out, err := output(k.command("bisect", "run", "grep", "-q", "fine", belowEtc(guiltyPath)))
		if err != nil {
			return nil, err
		}
		return out, execute(k.command("bisect", "reset"))
	}
	return printer(name, k.site, run, func(out []byte) error {
		_, verdict, _ := bytes.Cut(out, []byte("is the first"))
		if !bytes.Contains(verdict, fmt.Appendf(nil, "%s %d\n", guiltyPath, guiltyRound)) {
			return fmt.Errorf("want %s of round %d in:\n%s", guiltyPath, guiltyRound, out)
		}
		return nil
	})
}
