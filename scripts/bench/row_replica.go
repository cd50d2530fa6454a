package main

import (
	"errors"
	"os"

	"smartconfig/scripts/demo/scratch"
	"smartconfig/shared/s3test"
)

// replicas times pushes and pulls, encrypted, against restic on the same S3 server.
func replicas(b *bench) error {
	weed, ok := b.findTool("weed")
	if !ok {
		return nil
	}
	dir, err := os.MkdirTemp(b.dir, "server-")
	if err != nil {
		return err
	}
	server, err := s3test.Start(b.ctx, weed, dir)
	if err != nil {
		return err
	}
	defer server.Stop()
	b.table.note("Replicas go to SeaweedFS on loopback. restic keeps its cache, and backs up the same 1,000 files whatever the history.")
	long, err := b.scWithHistory(longHistory)
	if err != nil {
		return err
	}
	usual, err := b.usual()
	if err != nil {
		return err
	}
	fresh, err := b.newSC(usual)
	if err != nil {
		return err
	}
	return errors.Join(
		pushOneChange(b, server, long), fresh.snapshot(),
		pushAndPullAll(b, server, fresh, "usual", usual), pushAndPullAll(b, server, long, "100,000 entries", nil))
}

func pushOneChange(b *bench, server *s3test.Server, long sc) error {
	const short, peer = "sc at 1,000", "restic"
	tree := longHistory.round(0)
	small, err := b.newSC(tree)
	if err != nil {
		return err
	}
	if err := small.snapshot(); err != nil {
		return err
	}
	var contenders []contender
	for name, k := range map[string]sc{short: small, product.name: long} {
		r, err := newReplica(k, server)
		if err != nil {
			return err
		}
		if err := r.push(); err != nil {
			return err
		}
		prepare := func() error { return errors.Join(k.site.edit(quietPath), k.record(quietPath)) }
		contenders = append(contenders, contender{name, k.site.dir, prepare, r.push, func() error { return r.checkPushed(1) }})
	}
	r, err := b.newBackup(server, tree)
	if err != nil {
		return err
	}
	if r != nil {
		if err := errors.Join(r.create(), r.backup()); err != nil {
			return err
		}
		contenders = append(contenders, contender{peer, r.site.dir, func() error { return r.site.edit(quietPath) }, r.backup, r.checkOneChanged})
	}
	times, err := b.race(warm, contenders...)
	if err != nil {
		return err
	}
	const work, input = "push one change", "100,000 entries"
	half := []target{atMostTimesPeer(0.5)}
	b.table.add(result{work, "1,000 entries", times[short], peer, times[peer], half})
	b.table.add(result{work, input, times[product.name], peer, times[peer], half})
	b.table.add(result{work, input, times[product.name], short, times[short], []target{atMostTimesPeer(1.2)}})
	return nil
}

// pushAndPullAll sets restic against it if the history is of one tree.
func pushAndPullAll(b *bench, server *s3test.Server, k sc, input string, tree scratch.Tree) error {
	var r *replica
	entries, err := k.newestID()
	if err != nil {
		return err
	}
	pushers := []contender{{
		name: product.name, dir: k.site.dir,
		prepare: func() (err error) {
			r, err = newReplica(k, server)
			return err
		},
		run: func() error { return r.push() }, check: func() error { return r.checkPushed(entries) },
	}}
	pulled := k.site.path("pulled")
	pullers := []contender{{
		name: product.name, dir: k.site.dir, prepare: func() error { return removeAll(pulled) },
		run: func() error { return r.pull(pulled) }, check: func() error { return r.checkPulled(pulled) },
	}}
	peer := ""
	backup, err := b.newBackup(server, tree)
	if err != nil {
		return err
	}
	if backup != nil {
		peer = "restic"
		pushers = append(pushers, contender{peer, backup.site.dir, backup.create, backup.backup, func() error { return backup.checkNew(tree) }})
		pullers = append(pullers, contender{
			peer, backup.site.dir, func() error { return removeAll(backup.site.path("etc")) },
			backup.restore, func() error { return checkHolds(backup.site, tree) },
		})
	}
	for i, contenders := range [][]contender{pushers, pullers} {
		times, err := b.race(warm, contenders...)
		if err != nil {
			return err
		}
		b.table.add(result{work: []string{"first push", "pull"}[i], input: input, ours: times[product.name], peer: peer, theirs: times[peer]})
	}
	b.table.add(result{work: "replica's size", input: input, ours: bytesOf(r.pushed.Bytes)})
	return nil
}
