package seed

import (
	"errors"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"smartconfig/analyzer/internal/bundle"
	"smartconfig/analyzer/internal/diagnose"
	"smartconfig/analyzer/internal/restore"
	"smartconfig/analyzer/internal/trial"
	"smartconfig/shared/entry"
	"smartconfig/shared/machine"
	"smartconfig/shared/scan"
	"smartconfig/shared/store"
	"smartconfig/shared/store/storetest"
	"smartconfig/shared/systest"
)

// pair is a recorded source and a target that has no store yet.
type pair struct {
	*testing.T
	source *bundle.Bundle
	target *machine.Machine
}

// newPair runs a script in the /etc of each machine.
func newPair(t *testing.T, sourceScript, targetScript string) pair {
	t.Helper()
	source := newMachine(t, sourceScript)
	w, err := source.Lease(store.LeaseOptions{})
	systest.Must(t, err)
	_, err = scan.New(source).Record(w, scan.Recording{Origin: entry.Auto})
	w.Close()
	systest.Must(t, err)

	p := pair{T: t, target: newMachine(t, targetScript)}
	p.source, err = Take(storetest.Read(t, source.Home), source, 0, nil, p.target)
	systest.Must(t, err)
	return p
}

func newMachine(t *testing.T, script string) *machine.Machine {
	t.Helper()
	root := systest.Root(t, nil)
	systest.Shell(t, root+"/etc", script)
	m, err := machine.Open(root, "")
	systest.Must(t, err)
	t.Cleanup(m.Close)
	return m
}

func (p pair) propose(options Options) (*Proposal, error) {
	by := func() entry.Author { return entry.Author{User: "root"} }
	return Propose(&restore.Engine{Machine: p.target, By: by}, p.source, options)
}

func (p pair) proposal(options Options) *Proposal {
	p.Helper()
	proposal, err := p.propose(options)
	systest.Must(p, err)
	return proposal
}

func (p pair) onTarget(script string) string {
	p.Helper()
	return systest.Shell(p, p.target.Root.HostPath("/etc"), script)
}

func (p pair) wantPlan(options Options, changed []string, kept map[string]restore.Reason) {
	p.Helper()
	plan := p.proposal(options).Plan
	if got := plan.Paths(); !slices.Equal(got, changed) {
		p.Errorf("with %+v it changes %q, want %q", options, got, changed)
	}
	reasons := map[string]restore.Reason{}
	for _, left := range plan.Kept {
		reasons[left.Path] = left.Reason
	}
	if !maps.Equal(reasons, kept) {
		p.Errorf("with %+v it keeps %q, want %q", options, reasons, kept)
	}
}

func (p pair) wanted(options Options, path string) entry.State {
	p.Helper()
	for _, step := range p.proposal(options).Plan.Steps {
		if step.Path == path {
			return step.Want
		}
	}
	p.Fatalf("the plan has no step for %s", path)
	return entry.State{}
}

const identityAndSecrets = `
	echo hello >motd
	echo web1 >hostname
	echo 'password = hunter2hunter2' >db.conf
	echo notes >private; chmod 600 private
	mkdir ssh; echo key >ssh/ssh_host_rsa_key
	echo key >site.key; chmod 600 site.key; echo certificate >site.crt`

func TestIdentityAndSecretsAreCopiedOnlyByName(t *testing.T) {
	p := newPair(t, identityAndSecrets, "echo web2 >hostname; mkdir ssh")
	kept := map[string]restore.Reason{
		"/etc/hostname": Local, "/etc/db.conf": Secret, "/etc/private": Secret,
		"/etc/ssh/ssh_host_rsa_key": Fingerprint, "/etc/site.key": Fingerprint, "/etc/site.crt": PublicHalf,
	}
	p.wantPlan(Options{}, []string{"/etc/motd"}, kept)

	named := []string{"/etc/db.conf", "/etc/hostname", "/etc/private", "/etc/site.crt"}
	for _, path := range named {
		delete(kept, path)
	}
	kept["/etc/motd"] = Excluded
	p.wantPlan(Options{Include: named, Exclude: []string{"/etc/motd"}}, named, kept)
}

func TestWhatOnlyTheTargetHasGoesUnlessItIsItsOwn(t *testing.T) {
	p := newPair(t, "echo hello >motd; echo plain >db.conf", `
		echo hello >motd; echo extra >extra; echo web2 >hostname
		echo 'password = hunter2hunter2' >db.conf
		echo notes >private; chmod 600 private`)
	kept := map[string]restore.Reason{"/etc/db.conf": OwnSecret, "/etc/private": OwnPrivate}
	p.wantPlan(Options{}, []string{"/etc/extra"}, kept)
	p.wantPlan(Options{Exclude: []string{"/etc/extra"}}, nil, kept)
	p.wantPlan(Options{KeepExtra: true}, nil, map[string]restore.Reason{"/etc/db.conf": OwnSecret})
}

func TestANameThatCannotBeHonouredIsRefused(t *testing.T) {
	p := newPair(t, identityAndSecrets, "")
	for want, options := range map[string]Options{
		"cannot include all of /etc":                 {Include: []string{"/etc"}},
		"/etc/typo: the source has no such path":     {Include: []string{"/etc/typo"}},
		"ssh_host_rsa_key: it is fingerprint-only":   {Include: []string{"/etc/ssh/ssh_host_rsa_key"}},
		"/etc/typo: neither machine has such a path": {Exclude: []string{"/etc/typo"}},
		"cannot include /etc/motd: it was excluded":  {Include: []string{"/etc/motd"}, Exclude: []string{"/etc/motd"}},
	} {
		if _, err := p.propose(options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("with %+v: got %v, want %q", options, err, want)
		}
	}
}

func TestSetuidIsCopiedOnlyByName(t *testing.T) {
	p := newPair(t, "echo true >tool; chmod 4755 tool", "")
	if mode := p.wanted(Options{}, "/etc/tool").Mode; mode != 0o755 {
		t.Errorf("unnamed, it gets mode %o", mode)
	}
	if stripped := p.proposal(Options{}).Stripped; len(stripped) != 1 || stripped[0].Path != "/etc/tool" {
		t.Errorf("listed as stripped: %v", stripped)
	}
	if mode := p.wanted(Options{Include: []string{"/etc/tool"}}, "/etc/tool").Mode; mode != 0o4755 {
		t.Errorf("named, it gets mode %o", mode)
	}
}

// withUser is a script that makes a machine's accounts: root, and one more.
func withUser(name, uid string) string {
	return "printf 'root:x:0:0::/root:/bin/sh\\n" + name + ":x:" + uid + ":0::/:/bin/false\\n' >passwd; echo root:x:0: >group\n"
}

func TestOwnersMapByName(t *testing.T) {
	systest.NeedRoot(t)
	const owned = "echo 1 >app.conf; chown 500 app.conf"
	for name, c := range map[string]struct {
		source, target string
		uid            uint32
		refusal        string
	}{
		"another number":            {source: withUser("app", "500"), target: withUser("app", "600"), uid: 600},
		"nameless on both":          {source: withUser("web", "7"), target: withUser("web", "7"), uid: 500},
		"missing on the target":     {source: withUser("app", "500"), target: withUser("web", "500"), refusal: "needs the user app"},
		"nameless, but taken there": {source: withUser("web", "7"), target: withUser("web", "500"), refusal: "is web here"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPair(t, c.source+owned, c.target)
			if c.refusal == "" {
				if uid := p.wanted(Options{}, "/etc/app.conf").UID; uid != c.uid {
					t.Errorf("the owner would be %d, want %d", uid, c.uid)
				}
				return
			}
			_, err := p.propose(Options{})
			refused, ok := errors.AsType[*OwnerError](err)
			if !ok || refused.Path != "/etc/app.conf" || !strings.Contains(err.Error(), c.refusal) {
				t.Errorf("got %v, want %q", err, c.refusal)
			}
		})
	}
}

func TestAccountsAreCopiedTogetherAndRenumberOnlyByForce(t *testing.T) {
	p := newPair(t, withUser("app", "500"), withUser("app", "600"))
	_, err := p.propose(Options{Include: []string{"/etc/passwd"}})
	partial, ok := errors.AsType[*AccountsError](err)
	if !ok || !slices.Equal(partial.Missing, []string{"/etc/group"}) {
		t.Errorf("passwd alone: got %v", err)
	}
	both := []string{"/etc/passwd", "/etc/group"}
	if _, err := p.propose(Options{Include: both}); !errors.Is(err, ErrRenumbers) {
		t.Errorf("both files: got %v", err)
	}
	p.wantPlan(Options{Include: both, Force: true}, []string{"/etc/passwd"}, nil)
}

func TestAnotherReleaseNeedsForceAndIsNotClaimed(t *testing.T) {
	p := newPair(t, `printf 'ID=debian\nVERSION_ID=13\n' >os-release; echo hello >motd`, `printf 'ID=debian\nVERSION_ID=12\n' >os-release`)
	if _, err := p.propose(Options{}); !errors.Is(err, ErrOtherRelease) {
		t.Errorf("got %v", err)
	}
	p.wantPlan(Options{Force: true}, []string{"/etc/motd"}, map[string]restore.Reason{"/etc/os-release": Local})
}

func TestAProposalWritesNothingAndOneThatWouldBlockIsNotPlaced(t *testing.T) {
	p := newPair(t, "echo hello >motd; mkdir ssh; echo Prot 22 >ssh/sshd_config", "mkdir -p ssh ../usr/sbin; install /dev/null ../usr/sbin/sshd")
	const listing = "find .. -printf '%p %s %T@\\n' | sort"
	before := p.onTarget(listing)
	proposal := p.proposal(Options{})
	_, _, err := proposal.Place(&trial.Manager{Engine: proposal.engine}, Terms{})
	if !errors.Is(err, diagnose.ErrWouldBlock) {
		t.Fatalf("got %v", err)
	}
	if culprit := proposal.Culprit(); culprit != "/etc/ssh/sshd_config" {
		t.Errorf("the culprit is %s", culprit)
	}
	if after := p.onTarget(listing); after != before {
		t.Errorf("the target was\n%sand is\n%s", before, after)
	}
}

func TestAPlacedSeedTakesOnlyOnceCommitted(t *testing.T) {
	p := newPair(t, "echo web1 >hostname; echo new >motd", "echo old >motd")
	proposal := p.proposal(Options{})
	trials := &trial.Manager{Engine: proposal.engine}
	origin := OriginOf(p.source, "")
	open, _, err := proposal.Place(trials, Terms{Origin: origin})
	systest.Must(t, err)
	if motd := p.onTarget("cat motd"); motd != "new\n" {
		t.Errorf("motd is %q", motd)
	}
	wantLatest := func(took bool) {
		t.Helper()
		view := storetest.Read(t, p.target.Home)
		defer view.Close()
		latest, err := Latest(p.target, view)
		systest.Must(t, err)
		if len(latest) != 1 || latest[0].Origin != origin || latest[0].Took() != took {
			t.Errorf("want one seed from %v that took: %v, got %+v", origin, took, latest)
		}
	}
	wantLatest(false)
	_, err = trials.Commit(open.ID, false)
	systest.Must(t, err)
	wantLatest(true)
	storetest.Sound(t, p.target.Home)
}

func TestNothingIsPlacedIfTheTargetChangedSinceTheProposal(t *testing.T) {
	p := newPair(t, "echo new | tee issue motd", "echo old >motd")
	proposal := p.proposal(Options{})
	p.onTarget("echo edited >motd")
	_, _, err := proposal.Place(&trial.Manager{Engine: proposal.engine}, Terms{})
	if !errors.Is(err, ErrMoved) {
		t.Errorf("got %v", err)
	}
	if got := p.onTarget("ls; cat motd"); got != "motd\nedited\n" {
		t.Errorf("the target has %q", got)
	}
	if _, err := os.Stat(p.target.Root.HostPath(trial.Dir)); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the trial is not wound up: %v", err)
	}
}
