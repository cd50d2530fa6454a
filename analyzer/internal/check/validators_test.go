package check_test

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"smartconfig/analyzer/internal/check"
	"smartconfig/analyzer/internal/check/checktest"
	"smartconfig/shared/systest"
)

// withValidator installs a script as a program of the sound server. Its last argument is $file.
func withValidator(t *testing.T, program, script string) (dir string) {
	t.Helper()
	dir = checktest.SoundRoot(t)
	// A shell writes it: a descriptor of ours could leak into another test's child, and make it busy.
	systest.Shell(t, dir, "rm usr/sbin/sshd; cat >usr/sbin/"+program+" <<'END'\n#!/bin/sh\nfor file; do :; done\n"+script+"\nEND\nchmod 755 usr/sbin/*")
	return dir
}

func TestSecondOpinion(t *testing.T) {
	const picky = `grep -n odd "$file" | sed "s|^|$file:|" | grep . && exit 1; exit 0`
	for _, c := range []struct {
		name, program, script string
		change                check.Overlay
		want                  string
	}{
		{"agrees", "visudo", picky, nil, ""},
		{"judges a candidate", "visudo", picky, check.Overlay{checktest.Sudoers: checktest.File("%sudo ALL=ALL\nodd ALL=ALL\n")}, "warning /etc/sudoers:2 visudo -c rejects it"},
		{"judges a candidate drop-in", "visudo", picky, check.Overlay{"/etc/sudoers.d/x": checktest.File("odd ALL=ALL\n")}, "warning /etc/sudoers.d/x:1"},
		{"repeats nothing", "visudo", picky, check.Overlay{"/etc/sudoers.d/x": checktest.File("odd\n")}, "blocker /etc/sudoers.d/x:1 syntax"},
		{"names an include", "visudo", `echo "$file.d/README:1:2: secret"; exit 1`, nil, "warning /etc/sudoers.d/README:1"},
		{"is not asked about a disk that is to change", "visudo", "exit 1", check.Overlay{"/etc/sudoers.d/README": {}}, ""},
		{"passes over remarks", "sshd", `echo "$file line 1: Deprecated option"; echo "$file: line 2: secret"; exit 255`, nil, "blocker /etc/ssh/sshd_config:2 sshd -t"},
		{"excuses a stopped service", "sshd", "echo Missing privilege separation directory; exit 255", nil, ""},
		{"crashes", "sshd", "kill -KILL $$", nil, "unchecked /etc/ssh/sshd_config:0"},
	} {
		t.Run(c.name, func(t *testing.T) {
			checker := checktest.Open(t, withValidator(t, c.program, c.script), checktest.SoundDisks(), true)
			findings := checker.SecondOpinion(t.Context(), checker.Run(c.change))
			if checktest.Expect(t, findings, c.want); len(findings) > 0 && strings.Contains(findings[0].Message, "secret") {
				t.Errorf("quotes the validator: %s", findings[0].Message)
			}
		})
	}
}

func TestAValidatorThatHangsIsUnchecked(t *testing.T) {
	checker := checktest.Open(t, withValidator(t, "sshd", "exec sleep 600"), checktest.SoundDisks(), true)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	checktest.Expect(t, checker.SecondOpinion(ctx, checker.Run(nil)), "unchecked /etc/ssh/sshd_config:0 no answer")
}

func TestOnlyTheSecondOpinionOfALiveMachineRunsAnything(t *testing.T) {
	dir := withValidator(t, "visudo", `touch "$0.ran"`)
	ran := func() bool {
		_, err := os.Stat(dir + "/usr/sbin/visudo.ran")
		return err == nil
	}
	outside, live := checktest.Open(t, dir, checktest.SoundDisks(), false), checktest.Open(t, dir, checktest.SoundDisks(), true)
	outside.SecondOpinion(t.Context(), outside.Run(nil))
	report := live.Run(nil)
	if ran() {
		t.Fatal("a validator ran unasked")
	}
	if live.SecondOpinion(t.Context(), report); !ran() {
		t.Error("the validator did not run")
	}
}
