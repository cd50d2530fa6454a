package check_test

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"smartconfig/analyzer/internal/check"
	"smartconfig/analyzer/internal/check/checktest"
	"smartconfig/analyzer/internal/check/suite"
	"smartconfig/analyzer/internal/conf"
	"smartconfig/shared/accounts"
	"smartconfig/shared/fstab"
	"smartconfig/shared/sysroot"
	"smartconfig/shared/systest"
)

func TestAFaultKeepsItsIDWhenItsLineMoves(t *testing.T) {
	c := checktest.Open(t, checktest.SoundRoot(t), checktest.SoundDisks(), false)
	const old, fresh = "LABEL=old /old ext4 defaults\n", "LABEL=new /new ext4 defaults\n"
	before := c.Run(check.Overlay{fstab.Path: checktest.File(checktest.RootMount + old)}).Findings
	after := c.Run(check.Overlay{fstab.Path: checktest.File("# disks\n" + checktest.RootMount + fresh + old)}).Findings
	checktest.Expect(t, after.Without(before), "blocker /etc/fstab:3 LABEL=new")
	checktest.Expect(t, before.Without(after), "")
}

func TestASecondFaultOfTheSameKindIsNew(t *testing.T) {
	c := checktest.Open(t, checktest.SoundRoot(t), checktest.SoundDisks(), false)
	before := c.Run(check.Overlay{"/etc/sudoers.d/x": checktest.File("a ALL\n")}).Findings
	after := c.Run(check.Overlay{"/etc/sudoers.d/x": checktest.File("a ALL\nb ALL\n")}).Findings
	checktest.Expect(t, after.Without(before), "blocker /etc/sudoers.d/x:2")
}

func TestAFindingConcernsWhatCausedIt(t *testing.T) {
	c := checktest.Open(t, checktest.SoundRoot(t), checktest.SoundDisks(), false)
	for cause, change := range map[string]check.Overlay{
		"/etc/pam.d/common-auth": {"/etc/pam.d/common-auth": {}},
		"/boot/vmlinuz-6.1":      {"/boot/vmlinuz-6.1": {}},
		checktest.Sudoers:        {"/etc/sudoers.d/x": checktest.File("oops\n")},
		accounts.PasswdPath:      {checktest.SSHDConfig: checktest.File("AllowUsers bob\n")},
		"/etc/alternatives/sh":   {"/bin/bash": checktest.Link("/etc/alternatives/sh"), "/etc/alternatives/sh": checktest.Link("/bin/gone")},
	} {
		findings := c.Run(change).Findings
		if len(findings) == 0 || len(findings.Concerning(cause)) != len(findings) || len(findings.Concerning("/etc/hosts")) > 0 {
			t.Errorf("%s: %+v", cause, findings)
		}
	}
}

func TestReads(t *testing.T) {
	report := checktest.Open(t, checktest.SoundRoot(t), checktest.SoundDisks(), false).Run(check.Overlay{"/etc/motd": checktest.File("hello\n")})
	for path, want := range map[string]bool{
		fstab.Path: true, "/etc/nologin": true, "/etc/sudoers.d/new": true, "/etc/ssh/sshd_config.d/new.conf": true,
		"/etc/netplan/new.yaml": true, "/etc/motd": false, "/etc/nginx/nginx.conf": false,
	} {
		if report.Reads(path) != want {
			t.Errorf("Reads(%s) = %v", path, !want)
		}
	}
}

func TestRunsDoNotDisturbEachOther(t *testing.T) {
	c := checktest.Open(t, checktest.SoundRoot(t), checktest.SoundDisks(), false)
	var running sync.WaitGroup
	for range 4 {
		running.Go(func() {
			checktest.Expect(t, c.Run(check.Overlay{"/etc/nologin": checktest.File("")}).Findings, "blocker /etc/nologin:0")
		})
		running.Go(func() { checktest.Expect(t, c.Run(nil).Findings, "") })
	}
	running.Wait()
}

func TestWhatIsOutOfSightIsUnchecked(t *testing.T) {
	for name, script := range map[string]string{
		"only /etc":       "rm -r bin usr lib boot",
		"/usr unmounted":  "rm -r bin lib usr/*; ln -s usr/bin usr/lib .; echo LABEL=usr /usr ext4 defaults >>etc/fstab",
		"/boot unmounted": "rm -r boot/*; echo LABEL=boot /boot ext4 defaults >>etc/fstab",
		"a FIFO":          "rm etc/sudoers etc/passwd; mkfifo etc/sudoers etc/passwd",
		"a loop of links": "rm etc/fstab; ln -s fstab etc/fstab",
	} {
		t.Run(name, func(t *testing.T) {
			dir := checktest.SoundRoot(t)
			systest.Shell(t, dir, script)
			findings := checktest.Open(t, dir, nil, false).Run(nil).Findings
			if checktest.Expect(t, findings.AtLeast(check.Warning), ""); len(findings) == 0 {
				t.Error("nothing is reported as unchecked")
			}
		})
	}
}

func TestAnUnreadableFileIsNeverFine(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root reads every file")
	}
	dir := checktest.SoundRoot(t)
	systest.Shell(t, dir, "chmod 0 etc/sudoers")
	findings := checktest.Open(t, dir, checktest.SoundDisks(), false).Run(nil).Findings
	if checktest.Expect(t, findings, "unchecked /etc/sudoers:0 permission denied"); !errors.Is(findings[0].Err, fs.ErrPermission) {
		t.Errorf("Err = %v", findings[0].Err)
	}
}

func TestMessagesQuoteNoSecret(t *testing.T) {
	const secret = "Hunter2Hunter2"
	findings := checktest.Open(t, checktest.SoundRoot(t), checktest.SoundDisks(), false).Run(check.Overlay{
		fstab.Path:            checktest.File(checktest.RootMount + "LABEL=x /x ext4 pasword=" + secret + "\n//h/s /y cifs user=a, password=" + secret + " 0 0\n"),
		"/etc/sudoers.d/x":    checktest.File("bob ALL=mysql -p" + secret + "\nDefaults mailto=\"" + secret + "\n"),
		checktest.SSHDConfig:  checktest.File("SetEnv " + secret + "\n" + secret + "\n"),
		accounts.ShadowPath:   checktest.FileWith(0o600, 0, "root:"+secret+"\n"+secret+"\n"),
		"/etc/profile":        checktest.File("TOKEN=" + secret + " )\n"),
		"/etc/netplan/a.yaml": checktest.File("network:\n  password: *" + secret + "\n"),
		"/etc/pam.d/login":    checktest.File(secret + " required pam_unix.so\n"),
	}).Findings
	if len(findings) < 8 {
		t.Errorf("only %d findings", len(findings))
	}
	if i := slices.IndexFunc(findings, func(f check.Finding) bool { return strings.Contains(f.Message, secret) }); i >= 0 {
		t.Error(checktest.Describe(findings[i]))
	}
}

func BenchmarkServer(b *testing.B) {
	root, err := sysroot.Open(checktest.ServerRoot(b))
	systest.Must(b, err)
	defer root.Close()
	c := suite.New(root)
	b.Run("first", func(b *testing.B) {
		for b.Loop() {
			suite.New(root).Run(nil)
		}
	})
	b.Run("again", func(b *testing.B) {
		for b.Loop() {
			c.Run(check.Overlay{fstab.Path: checktest.File(checktest.RootMount)})
		}
	})
}

func TestAnIDOutlastsRewordingAndTellsSubjectsApart(t *testing.T) {
	dir := checktest.SoundRoot(t)
	ids := func(format string, outcome conf.Prose, names ...string) (ids []string) {
		finds := check.Check{Name: "test", Run: func(p *check.Pass) {
			for i, name := range names {
				p.Add(check.Blocker, check.AtLine(fstab.Path, i+1), "test/missing", format, name, outcome)
			}
		}}
		for _, f := range checktest.Open(t, dir, nil, false, finds).Run(nil).Findings {
			ids = append(ids, f.ID)
		}
		return ids
	}
	before := ids("%s is missing: %s", "boot stops", "a", "b")
	after := ids("there is no %s, so %s", "the machine will not start", "c", "b", "a")
	if after[1] != before[1] || after[2] != before[0] || slices.Contains(before, after[0]) {
		t.Errorf("before: %v, after: %v", before, after)
	}
}

func TestLockoutsAreTheBlockersOfLoginAndNetwork(t *testing.T) {
	c := checktest.Open(t, checktest.SoundRoot(t), checktest.SoundDisks(), false)
	change := check.Overlay{"/boot/vmlinuz-6.1": {}, "/etc/nologin": checktest.File(""), "/etc/netplan/a.yaml": checktest.File("a: b")}
	const lockouts = "blocker /etc/netplan/a.yaml:1\nblocker /etc/nologin:0"
	checktest.Expect(t, c.Lockouts(change), lockouts)
	checktest.Expect(t, c.Blockers(change), "blocker "+checktest.GRUBConfig+":3\n"+lockouts)
}
