package check

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"smartconfig/shared/systest"
)

// withValidator installs a script as a program of the sound server. Its last argument is $file.
func withValidator(t *testing.T, program, script string) (dir string) {
	t.Helper()
	dir = soundRoot(t)
	// A shell writes it: a descriptor of ours could leak into another test's child, and make it busy.
	systest.Shell(t, dir, "rm usr/sbin/sshd; cat >usr/sbin/"+program+" <<'END'\n#!/bin/sh\nfor file; do :; done\n"+script+"\nEND\nchmod 755 usr/sbin/*")
	return dir
}

func TestSecondOpinion(t *testing.T) {
	const picky = `grep -n odd "$file" | sed "s|^|$file:|" | grep . && exit 1; exit 0`
	for _, c := range []struct {
		name, program, script string
		change                Overlay
		want                  string
	}{
		{"agrees", "visudo", picky, nil, ""},
		{"judges a candidate", "visudo", picky, Overlay{sudoersPath: file("%sudo ALL=ALL\nodd ALL=ALL\n")}, "warning /etc/sudoers:2 visudo -c rejects it"},
		{"judges a candidate drop-in", "visudo", picky, Overlay{"/etc/sudoers.d/x": file("odd ALL=ALL\n")}, "warning /etc/sudoers.d/x:1"},
		{"repeats nothing", "visudo", picky, Overlay{"/etc/sudoers.d/x": file("odd\n")}, "blocker /etc/sudoers.d/x:1 syntax"},
		{"names an include", "visudo", `echo "$file.d/README:1:2: secret"; exit 1`, nil, "warning /etc/sudoers.d/README:1"},
		{"is not asked about a disk that is to change", "visudo", "exit 1", Overlay{"/etc/sudoers.d/README": {}}, ""},
		{"passes over remarks", "sshd", `echo "$file line 1: Deprecated option"; echo "$file: line 2: secret"; exit 255`, nil, "blocker /etc/ssh/sshd_config:2 sshd -t"},
		{"excuses a stopped service", "sshd", "echo Missing privilege separation directory; exit 255", nil, ""},
		{"crashes", "sshd", "kill -KILL $$", nil, "unchecked /etc/ssh/sshd_config:0"},
	} {
		t.Run(c.name, func(t *testing.T) {
			checker := open(t, withValidator(t, c.program, c.script), soundDisks(), true)
			findings := checker.SecondOpinion(t.Context(), checker.Run(c.change))
			if expect(t, findings, c.want); len(findings) > 0 && strings.Contains(findings[0].Message, "secret") {
				t.Errorf("quotes the validator: %s", findings[0].Message)
			}
		})
	}
}

func TestAValidatorThatHangsIsUnchecked(t *testing.T) {
	checker := open(t, withValidator(t, "sshd", "exec sleep 600"), soundDisks(), true)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	expect(t, checker.SecondOpinion(ctx, checker.Run(nil)), "unchecked /etc/ssh/sshd_config:0 no answer")
}

func TestOnlyTheSecondOpinionOfALiveMachineRunsAnything(t *testing.T) {
	dir := withValidator(t, "visudo", `touch "$0.ran"`)
	ran := func() bool {
		_, err := os.Stat(dir + "/usr/sbin/visudo.ran")
		return err == nil
	}
	outside, live := open(t, dir, soundDisks(), false), open(t, dir, soundDisks(), true)
	outside.SecondOpinion(t.Context(), outside.Run(nil))
	report := live.Run(nil)
	if ran() {
		t.Fatal("a validator ran unasked")
	}
	if live.SecondOpinion(t.Context(), report); !ran() {
		t.Error("the validator did not run")
	}
}
