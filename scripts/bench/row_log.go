package main

import (
	"fmt"
	"regexp"
	"strconv"
)

const (
	longHistory   history = 100_000
	longerHistory history = 1_000_000
)

// longLog times one path's log in a long history, against git with and without its path filters.
func longLog(b *bench) error {
	const plain, filtered = "git", "git, path filters"
	k, err := b.scWithHistory(longHistory)
	if err != nil {
		return err
	}
	contenders := []contender{scLog(product.name, k)}
	if program, ok := b.findTool("git"); ok {
		g, err := b.gitWithHistory(program, longHistory)
		if err != nil {
			return err
		}
		contenders = append(contenders, gitLog(plain, g, false), gitLog(filtered, g, true))
	}
	times, err := b.race(warm, contenders...)
	if err != nil {
		return err
	}
	for _, peer := range []string{plain, filtered} {
		b.table.add(result{
			work: "one path's log", input: "100,000 changes", ours: times[product.name],
			peer: peer, theirs: times[peer], targets: []target{atMostTimesPeer(0.05)},
		})
	}
	b.table.note("A long history has a git commit for each change. The path asked about has %d versions.", quietVersions)
	return nil
}

// logGrowth times the same log in a history ten times as long.
func logGrowth(b *bench) error {
	const shorter = "sc at 100,000"
	long, err := b.scWithHistory(longHistory)
	if err != nil {
		return err
	}
	longer, err := b.scWithHistory(longerHistory)
	if err != nil {
		return err
	}
	times, err := b.race(warm, scLog(shorter, long), scLog(product.name, longer))
	if err != nil {
		return err
	}
	b.table.add(result{
		work: "one path's log", input: "1,000,000 changes", ours: times[product.name],
		peer: shorter, theirs: times[shorter], targets: []target{atMostTimesPeer(1.5)},
	})
	return nil
}

// scLog times the table that a person sees. Its layout is no interface, so the check is that it
// mentions the id of every version.
func scLog(name string, k sc) contender {
	run := func() ([]byte, error) { return output(k.command("log", "-n", "0", quietPath)) }
	return printer(name, k.site, run, func(out []byte) error {
		entries, err := k.log(allEntries, quietPath)
		if err != nil {
			return err
		}
		numbers := setOf(regexp.MustCompile(`\d+`).FindAllString(string(out), -1))
		shown := 0
		for _, entry := range entries {
			if numbers[strconv.Itoa(entry.ID)] {
				shown++
			}
		}
		return checkVersions(shown)
	})
}

func gitLog(name string, k git, useFilters bool) contender {
	run := func() ([]byte, error) {
		return output(k.command("-c", fmt.Sprint("core.commitGraph=", useFilters), "log", "--", belowEtc(quietPath)))
	}
	return printer(name, k.site, run, func(out []byte) error {
		return checkVersions(len(regexp.MustCompile(`(?m)^commit `).FindAll(out, -1)))
	})
}

func checkVersions(shown int) error {
	if shown != quietVersions {
		return fmt.Errorf("the log shows %d versions, want %d", shown, quietVersions)
	}
	return nil
}
