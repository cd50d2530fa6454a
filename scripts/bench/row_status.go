package main

import (
	"bytes"
	"fmt"
	"os"
	"time"
)

// status times a diagnosis with every built-in check. Under --root it reads every file, so it is
// slower here than on a running machine.
func status(b *bench) error {
	tree, err := b.usual()
	if err != nil {
		return err
	}
	k, err := b.newSC(tree)
	if err != nil {
		return err
	}
	if err := k.snapshot(); err != nil {
		return err
	}
	if err := b.timeStatus(k, "status, nothing changed", "No config has changed"); err != nil {
		return err
	}
	if err := os.WriteFile(k.site.path("/etc/fstab"), []byte("UUID=0a1b2c3d-11 /data ext4 defaults 0 2\n"), 0o644); err != nil {
		return err
	}
	if err := k.snapshot(); err != nil {
		return err
	}
	return b.timeStatus(k, "status, cause and fix", " undo ")
}

func (b *bench) timeStatus(k sc, work, want string) error {
	run := func() ([]byte, error) {
		report, err := output(k.command("status"))
		if exitCode(err) == 3 {
			err = nil
		}
		return report, err
	}
	times, err := b.race(warm, printer(product.name, k.site, run, func(report []byte) error {
		if !bytes.Contains(report, []byte(want)) {
			return fmt.Errorf("want %q in:\n%s", want, report)
		}
		return nil
	}))
	if err == nil {
		b.table.add(result{work: work, input: "usual", ours: times[product.name], targets: []target{atMost(timeOf(50 * time.Millisecond))}})
	}
	return err
}
