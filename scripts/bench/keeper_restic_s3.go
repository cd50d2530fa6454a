package main

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"

	"smartconfig/scripts/demo/scratch"
	"smartconfig/shared/s3test"
)

// A backup drives a restic repository in a bucket.
type backup struct {
	site    site
	program string
	server  *s3test.Server
	url     string
	summary struct {
		New     int `json:"files_new"`
		Changed int `json:"files_changed"`
	}
}

// newBackup returns nil if there is no tree, or no restic.
func (b *bench) newBackup(server *s3test.Server, tree scratch.Tree) (*backup, error) {
	if tree == nil || !b.peers.has("restic") {
		return nil, nil
	}
	program, ok := b.findTool("restic")
	if !ok {
		return nil, nil
	}
	s, err := b.newSite(tree)
	return &backup{site: s, program: program, server: server}, err
}

// command has credentials in its environment, so restic looks for them nowhere else.
func (k *backup) command(args ...string) *exec.Cmd {
	cmd := withCredentials(k.site.command(k.program, append([]string{"--quiet", "--repo", "s3:" + k.url}, args...)...))
	cmd.Env = append(cmd.Env, "RESTIC_PASSWORD=bench", "AWS_DEFAULT_REGION=us-east-1")
	return cmd
}

func (k *backup) create() error {
	k.url = k.server.URL(rand.Text())
	return execute(k.command("init"))
}

func (k *backup) backup() error {
	out, err := output(k.command("backup", "--json", "etc"))
	return errors.Join(err, json.Unmarshal(out, &k.summary))
}

func (k *backup) restore() error {
	return execute(k.command("restore", "latest", "--target", k.site.dir))
}

func (k *backup) checkOneChanged() error {
	if k.summary.Changed != 1 || k.summary.New != 0 {
		return fmt.Errorf("restic saw %+v, want one change", k.summary)
	}
	return nil
}

func (k *backup) checkNew(tree scratch.Tree) error {
	if want := len(tree.Regular()); k.summary.New != want {
		return fmt.Errorf("restic saw %+v, want %d new files", k.summary, want)
	}
	return nil
}
