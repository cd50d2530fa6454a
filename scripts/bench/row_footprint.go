package main

import (
	"fmt"
	"os"
	"time"

	"smartconfig/scripts/demo/scratch"
)

// idle measures what the recorder costs while nothing changes. The bench sleeps meanwhile.
func idle(b *bench) error {
	const windDown = 5 * time.Second // for it to close the store and hand back the baseline's memory
	tree, err := b.usual()
	if err != nil {
		return err
	}
	return b.watching(tree, func(w watchedSite) error {
		if err := scratch.Sleep(b.ctx, windDown); err != nil {
			return err
		}
		cpu, err := w.cpuTimeOver(b.idle)
		if err != nil {
			return err
		}
		// The rest of what is resident is pages of the binary, which the kernel can drop and read again.
		private, err := w.memory("RssAnon")
		if err != nil {
			return err
		}
		// A recorder that had hung would be the cheapest of all.
		if _, err := w.save(fileToEdit(tree)); err != nil {
			return err
		}

		report := func(what string, ours, limit quantity) {
			b.table.add(result{work: "idle recorder", input: what, ours: ours, targets: []target{atMost(limit)}})
		}
		report("private memory", private, bytesOf(5*megabyte))
		report(fmt.Sprintf("CPU in %g s", b.idle.Seconds()), timeOf(cpu), timeOf(0))
		return nil
	})
}

func (w watchedSite) cpuTimeOver(d time.Duration) (time.Duration, error) {
	before, err := w.cpuTime()
	if err != nil {
		return 0, err
	}
	if err := scratch.Sleep(w.site.ctx, d); err != nil {
		return 0, err
	}
	after, err := w.cpuTime()
	return after - before, err
}

func binarySize(b *bench) error {
	info, err := os.Stat(b.recorderPath())
	if err != nil {
		return err
	}
	b.table.add(result{work: "recorder binary", ours: bytesOf(info.Size()), targets: []target{atMost(bytesOf(18 * megabyte))}})
	return nil
}
