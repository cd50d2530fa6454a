package main

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"

	"smartconfig/shared/s3test"
)

// A replica is the product's, in a bucket.
type replica struct {
	sc
	url, recipient string
	pushed         struct {
		Entries int
		Bytes   int64
		Signer  string
	}
}

func newReplica(k sc, server *s3test.Server) (*replica, error) {
	if err := removeAll(k.site.path("key")); err != nil {
		return nil, err
	}
	recipient, err := output(k.command("keygen", "-o", "key"))
	return &replica{sc: k, url: server.URL(rand.Text()), recipient: string(bytes.TrimSpace(recipient))}, err
}

func withCredentials(cmd *exec.Cmd) *exec.Cmd {
	cmd.Env = append(cmd.Env, s3test.Admin.Env()...)
	return cmd
}

func (r *replica) push() error {
	out, err := output(withCredentials(r.command("push", r.url, "--host", "bench", "-r", r.recipient, "--json")))
	return errors.Join(err, json.Unmarshal(out, &r.pushed))
}

func (r *replica) checkPushed(entries int) error {
	if r.pushed.Entries != entries {
		return fmt.Errorf("%d entries were pushed, want %d", r.pushed.Entries, entries)
	}
	return nil
}

func (r *replica) pull(home string) error {
	return execute(withCredentials(r.command("--home", home, "pull", r.url, "--signer", r.pushed.Signer, "-i", "key")))
}

func (r *replica) checkPulled(home string) error {
	got, err := output(r.command("--home", home, "log", "--json", "-n", "0"))
	want, wantErr := output(r.command("log", "--json", "-n", "0"))
	if !bytes.Equal(got, want) {
		return errors.Join(errors.New("the pulled log differs"), err, wantErr)
	}
	return errors.Join(wantErr, execute(r.command("--home", home, "fsck")))
}
