package check

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"smartconfig/shared/systest"
)

func TestAFaultKeepsItsIDWhenItsLineMoves(t *testing.T) {
	c := open(t, soundRoot(t), soundDisks(), false)
	const old, fresh = "LABEL=old /old ext4 defaults\n", "LABEL=new /new ext4 defaults\n"
	before := c.Run(Overlay{fstabPath: file(rootMount + old)}).Findings
	after := c.Run(Overlay{fstabPath: file("# disks\n" + rootMount + fresh + old)}).Findings
	expect(t, after.Without(before), "blocker /etc/fstab:3 LABEL=new")
	expect(t, before.Without(after), "")
}

func TestASecondFaultOfTheSameKindIsNew(t *testing.T) {
	c := open(t, soundRoot(t), soundDisks(), false)
	before := c.Run(Overlay{"/etc/sudoers.d/x": file("a ALL\n")}).Findings
	after := c.Run(Overlay{"/etc/sudoers.d/x": file("a ALL\nb ALL\n")}).Findings
	expect(t, after.Without(before), "blocker /etc/sudoers.d/x:2")
}

func TestAFindingConcernsWhatCausedIt(t *testing.T) {
	c := open(t, soundRoot(t), soundDisks(), false)
	for cause, change := range map[string]Overlay{
		"/etc/pam.d/common-auth": {"/etc/pam.d/common-auth": {}},
		"/boot/vmlinuz-6.1":      {"/boot/vmlinuz-6.1": {}},
		sudoersPath:              {"/etc/sudoers.d/x": file("oops\n")},
		passwdPath:               {sshdConfigPath: file("AllowUsers bob\n")},
		"/etc/alternatives/sh":   {"/bin/bash": link("/etc/alternatives/sh"), "/etc/alternatives/sh": link("/bin/gone")},
	} {
		findings := c.Run(change).Findings
		if len(findings) == 0 || len(findings.Concerning(cause)) != len(findings) || len(findings.Concerning("/etc/hosts")) > 0 {
			t.Errorf("%s: %+v", cause, findings)
		}
	}
}

func TestReads(t *testing.T) {
	report := open(t, soundRoot(t), soundDisks(), false).Run(Overlay{"/etc/motd": file("hello\n")})
	for path, want := range map[string]bool{
		fstabPath: true, "/etc/nologin": true, "/etc/sudoers.d/new": true, "/etc/ssh/sshd_config.d/new.conf": true,
		"/etc/netplan/new.yaml": true, "/etc/motd": false, "/etc/nginx/nginx.conf": false,
	} {
		if report.Reads(path) != want {
			t.Errorf("Reads(%s) = %v", path, !want)
		}
	}
}

func TestRunsDoNotDisturbEachOther(t *testing.T) {
	c := open(t, soundRoot(t), soundDisks(), false)
	var running sync.WaitGroup
	for range 4 {
		running.Go(func() { expect(t, c.Run(Overlay{"/etc/nologin": file("")}).Findings, "blocker /etc/nologin:0") })
		running.Go(func() { expect(t, c.Run(nil).Findings, "") })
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
			dir := soundRoot(t)
			systest.Shell(t, dir, script)
			findings := open(t, dir, nil, false).Run(nil).Findings
			if expect(t, findings.AtLeast(Warning), ""); len(findings) == 0 {
				t.Error("nothing is reported as unchecked")
			}
		})
	}
}

func TestAnUnreadableFileIsNeverFine(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root reads every file")
	}
	dir := soundRoot(t)
	systest.Shell(t, dir, "chmod 0 etc/sudoers")
	findings := open(t, dir, soundDisks(), false).Run(nil).Findings
	if expect(t, findings, "unchecked /etc/sudoers:0 permission denied"); !errors.Is(findings[0].Err, fs.ErrPermission) {
		t.Errorf("Err = %v", findings[0].Err)
	}
}

func TestMessagesQuoteNoSecret(t *testing.T) {
	const secret = "Hunter2Hunter2"
	findings := open(t, soundRoot(t), soundDisks(), false).Run(Overlay{
		fstabPath:             file(rootMount + "LABEL=x /x ext4 pasword=" + secret + "\n//h/s /y cifs user=a, password=" + secret + " 0 0\n"),
		"/etc/sudoers.d/x":    file("bob ALL=mysql -p" + secret + "\nDefaults mailto=\"" + secret + "\n"),
		sshdConfigPath:        file("SetEnv " + secret + "\n" + secret + "\n"),
		shadowPath:            fileWith(0o600, 0, "root:"+secret+"\n"+secret+"\n"),
		"/etc/profile":        file("TOKEN=" + secret + " )\n"),
		"/etc/netplan/a.yaml": file("network:\n  password: *" + secret + "\n"),
		"/etc/pam.d/login":    file(secret + " required pam_unix.so\n"),
	}).Findings
	if len(findings) < 8 {
		t.Errorf("only %d findings", len(findings))
	}
	if i := slices.IndexFunc(findings, func(f Finding) bool { return strings.Contains(f.Message, secret) }); i >= 0 {
		t.Error(describe(findings[i]))
	}
}

func BenchmarkServer(b *testing.B) {
	c := open(b, serverRoot(b), nil, false)
	b.Run("first", func(b *testing.B) {
		for b.Loop() {
			NewWithDisks(c.root, c.attached).Run(nil)
		}
	})
	b.Run("again", func(b *testing.B) {
		for b.Loop() {
			c.Run(Overlay{fstabPath: file(rootMount)})
		}
	})
}
