package login_test

import (
	"os/exec"
	"syscall"
	"testing"

	"smartconfig/analyzer/internal/check"
	"smartconfig/analyzer/internal/check/checktest"
	"smartconfig/analyzer/internal/check/login"
	"smartconfig/shared/systest"
)

// Each change is made to a real server, whose su then runs login's rules for its only user.
func TestABlockerIsFoundWhenTheRealModulesRefuse(t *testing.T) {
	t.Parallel()
	const limits, rules = " >etc/security/limits.conf", " >>etc/pam.d/login"
	const list = "echo account required pam_listfile.so file=/etc/list "
	const never = "echo '*;*;*;!Al0000-2400' >etc/security/time.conf"
	for _, c := range []struct {
		script  string
		refused bool
	}{
		{":", false},
		{"echo '* hard nofile 3'" + limits, true},
		{"echo '@sudo soft nofile 3'" + limits, true},
		{"echo '* - maxlogins 0'" + limits, true},
		{"echo '* hard as 1000'" + limits, true},
		{"echo '* - nofile 4096'" + limits, false},
		{"echo 'bob - maxlogins 0'" + limits, false},
		{`printf '* - nofile 3\nalice - nofile 1024\n'` + limits, false},
		{"rm etc/security/limits.conf", true},
		{"echo 'A DEFAULT=${B' >etc/security/pam_env.conf", true},
		{"echo 'A DEFAULT=${B}' >etc/security/pam_env.conf", false},
		{list + "item=user sense=allow" + rules, true},
		{list + "item=user sense=allow onerr=succeed" + rules, false},
		{"echo sudo >etc/list;" + list + "item=group sense=allow" + rules, false},
		{"echo sudo >etc/list;" + list + "item=group sense=deny" + rules, true},
		{"echo account required pam_shells.so" + rules, false},
		{"echo /bin/sh >etc/shells; echo account required pam_shells.so" + rules, true},
		{never, false},
		{never + "; echo account required pam_time.so" + rules, true},
		{"chmod 700 .", true},
		{"chmod 711 . usr", false},
		{"chmod 750 usr/lib", true},
		{"chmod 700 usr/bin/bash", true},
		{"chmod 700 usr/lib/*/libc.so.6", true},
	} {
		t.Run(c.script, func(t *testing.T) {
			dir := systest.Overlay(t, checktest.ServerRoot(t))
			systest.Shell(t, dir, "chmod 755 .; echo alice:x:1000:27::/:/bin/bash >>etc/passwd; echo alice:hash:20000:0:99999:7::: >>etc/shadow; "+c.script+
				"; { echo auth sufficient pam_rootok.so; grep -v 'pam_loginuid\\|pam_motd' etc/pam.d/login; } >etc/pam.d/su")
			su := exec.Command("/bin/su", "alice", "-c", "id")
			su.Dir, su.Env, su.SysProcAttr = "/", []string{"LC_ALL=C"}, &syscall.SysProcAttr{Chroot: dir}
			output, err := su.CombinedOutput()
			blockers := checktest.Open(t, dir, nil, false, login.PAM, login.Permissions).Blockers(nil)
			if (err != nil) != c.refused || (len(blockers) > 0) != c.refused {
				t.Errorf("want refused = %v; su: %v %s; blockers: %v", c.refused, err, output, blockers)
			}
		})
	}
}

func TestSecondFactors(t *testing.T) {
	const sudo, sshd, module = "/etc/pam.d/sudo", "/etc/pam.d/sshd", "pam_google_authenticator.so"
	with := func(service, module, args string) check.Overlay {
		return check.Overlay{
			service:                       checktest.File("@include common-auth\nauth required " + module + " " + args + "\naccount required pam_unix.so\n"),
			checktest.ModulesDir + module: checktest.File("program"),
		}
	}
	own := func(path, text string) check.Overlay {
		return check.Overlay{path: checktest.FileWith(0o600, 1000, text)}
	}
	keyed := checktest.With(with(sshd, module, ""), own("/home/alice/.ssh/authorized_keys", "key"))
	both := check.Overlay{"/etc/ssh/sshd_config.d/a.conf": checktest.File("AuthenticationMethods publickey,password\n")}
	oath := with(sudo, "pam_oath.so", "usersfile=/srv/oath")
	checktest.Play(t, []checktest.Scenario{
		{"nobody has enrolled", with(sudo, module, ""), "blocker " + sudo + ":2 nobody has enrolled"},
		{"enrolled", checktest.With(with(sudo, module, ""), own("/home/alice/.google_authenticator", "secret")), ""},
		{"nullok", with(sudo, module, "nullok"), ""},
		{"over SSH", with(sshd, module, ""), "blocker " + sshd + ":2 nobody has enrolled"},
		{"a key skips it", keyed, "warning " + sshd + ":2 without a key"},
		{"a key is not enough", checktest.With(keyed, both), "blocker " + sshd + ":2"},
		{"a table of others", checktest.With(oath, own("/srv/oath", "HOTP bob - 00\n")), "blocker " + sudo + ":2"},
		{"a table with the user", checktest.With(oath, own("/srv/oath", "HOTP alice - 00\n")), ""},
		{"no security key", with(sudo, "pam_u2f.so", ""), "blocker " + sudo + ":2"},
	})
}

func TestSmallLockouts(t *testing.T) {
	const common, keys, rule = "/etc/pam.d/common-auth", "/home/alice/.ssh/authorized_keys", "/etc/sudoers.d/a"
	jumps := func(unix, sss string) check.Overlay {
		return check.Overlay{
			checktest.ModulesDir + "pam_sss.so": checktest.File("program"),
			common: checktest.File("auth [success=" + unix + " default=ignore] pam_unix.so\nauth [success=" + sss + " default=ignore] pam_sss.so\n" +
				"auth requisite pam_deny.so\nauth required pam_permit.so\n"),
		}
	}
	sudoers := func(text string) check.Overlay { return check.Overlay{rule: checktest.FileWith(0o440, 0, text)} }
	checktest.Play(t, []checktest.Scenario{
		{"sound jumps", jumps("2", "1"), ""},
		{"local passwords jump past the end", jumps("4", "1"), "blocker " + common + ":1 for local accounts"},
		{"the directory's do", jumps("2", "3"), "warning " + common + ":2 the accounts that it accepts"},
		{"sudoers ends in a backslash", sudoers("bob ALL=ALL \\\n"), "blocker " + rule + ":1 backslash"},
		{"a blank line follows it", sudoers("bob ALL=ALL \\\n\n"), ""},
		{"a comment ends in one", sudoers("bob ALL=ALL # \\\n"), ""},
		{"an escaped comma in a time", sudoers(`bob ALL=NOTBEFORE=20300101120000\,5Z ALL` + "\n"), ""},
	})
	systest.NeedRoot(t) // Owners mean nothing in an ordinary user's copy.
	checktest.Play(t, []checktest.Scenario{
		{"sudo is not setuid", check.Overlay{"/usr/bin/sudo": checktest.FileWith(0o755, 0, "\x7fELF")}, "blocker /usr/bin/sudo:0 setuid"},
		{"keys that only root can read", check.Overlay{keys: checktest.FileWith(0o600, 0, "key")}, "warning " + keys + ":0 all but root"},
	})
}
