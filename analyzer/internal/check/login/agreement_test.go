package login_test

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"smartconfig/analyzer/internal/check"
	"smartconfig/analyzer/internal/check/checktest"
	"smartconfig/analyzer/internal/check/login"
	"smartconfig/analyzer/internal/conf"
	"smartconfig/shared/systest"
)

// randomPAMRules returns rules whose modules give everyone the same answer, so that one try shows whether anyone gets in.
func randomPAMRules(random *rand.Rand, includes bool) (text string) {
	for range 1 + random.IntN(4) {
		module := checktest.Pick(random, "pam_permit.so", "pam_permit.so", "pam_permit.so", "pam_deny.so", "pam_gone.so")
		rule := checktest.Pick(random, "required", "requisite", "sufficient", "optional", "optional", "[success=1 default=ignore]", "[default=1]",
			"[success=ok module_unknown=ignore default=bad]", "[success=done default=die]") + " " + module
		if includes && random.IntN(6) == 0 {
			rule = checktest.Pick(random, "include", "substack") + " " + checktest.Pick(random, "part", "part", "gone")
		}
		text += checktest.Pick(random, "", "", "-") + "account " + rule + "\n"
	}
	return text
}

func TestAgreementWithPAM(t *testing.T) {
	t.Parallel()
	dir := systest.Overlay(t, checktest.ServerRoot(t))
	systest.Write(t, dir+"/etc/login.defs", "FAIL_DELAY 0\n")
	c := checktest.Open(t, checktest.ServerRoot(t), nil, false, login.PAM)
	random := rand.New(rand.NewPCG(*checktest.MutationSeed, 0))
	refused := 0
	for range *checktest.Mutations {
		service := "auth required pam_permit.so\nsession required pam_permit.so\n" + randomPAMRules(random, true)
		part := randomPAMRules(random, false)
		systest.Write(t, dir+checktest.PAMDir+"/su", service)
		systest.Write(t, dir+checktest.PAMDir+"/part", part)
		su := exec.Command("/bin/su", "-c", "true")
		su.Dir, su.Env, su.SysProcAttr = "/", []string{"LC_ALL=C"}, &syscall.SysProcAttr{Chroot: dir}
		output, err := su.CombinedOutput()
		if err != nil {
			refused++
		}
		// As login's, since su's own may be meant to refuse everyone.
		findings := c.Run(check.Overlay{checktest.PAMDir + "/login": checktest.File(service), checktest.PAMDir + "/part": checktest.File(part)}).Findings
		if blockers := findings.AtLeast(check.Blocker); (len(blockers) > 0) != (err != nil) {
			t.Errorf("%spart:\n%ssu: %v %s; %d blockers", service, part, err, output, len(blockers))
		}
	}
	if t.Logf("%d stacks: %d refuse everyone", *checktest.Mutations, refused); refused == 0 || refused == *checktest.Mutations {
		t.Error("su gives every stack the same answer")
	}
}

func TestAgreementWithVisudo(t *testing.T) {
	t.Parallel()
	dir := checktest.ServerRoot(t)
	systest.NeedRoot(t) // to read its sudoers
	seeds := []string{checktest.ReadFile(t, "testdata/sudoers")}
	for _, name := range []string{checktest.Sudoers, "/usr/share/doc/sudo/examples/sudoers"} {
		seeds = append(seeds, withoutLines(checktest.ReadFile(t, dir+name), "@include"))
	}
	checktest.Compare(t, login.Sudoers, checktest.Sudoers, seeds, []string{"has no rule"}, func(file string) bool {
		return checktest.ServerProgram(dir, "/usr/sbin/visudo", "-c", "-f", file).Run() == nil
	})
}

func TestAgreementWithSSHD(t *testing.T) {
	t.Parallel()
	dir := checktest.ServerRoot(t)
	stock := withoutLines(checktest.ReadFile(t, dir+checktest.SSHDConfig), "Include", "#ListenAddress", "#HostKey")
	var uncommented strings.Builder
	for line := range strings.Lines(stock) {
		if len(line) > 2 && line[1] != ' ' {
			line = strings.TrimPrefix(line, "#")
		}
		uncommented.WriteString(line)
	}
	seeds := []string{checktest.ReadFile(t, "testdata/sshd_config"), stock, uncommented.String()}
	checktest.Compare(t, login.SSHD, checktest.SSHDConfig, seeds, []string{"nobody gets in", "nobody can log in"}, func(file string) bool {
		// With no key and no account of its own, a file that passes gets it as far as one of these.
		output, _ := checktest.ServerProgram(dir, checktest.SSHDProgram, "-t", "-h", os.DevNull, "-f", file).CombinedOutput()
		return strings.Contains(string(output), "no hostkeys available") || strings.Contains(string(output), "Privilege separation user")
	})
}

// withoutLines drops what would have a validator read the host's files, or look up a name.
func withoutLines(text string, prefixes ...string) string {
	return strings.Join(slices.DeleteFunc(strings.SplitAfter(text, "\n"), func(line string) bool {
		return conf.HasAnyPrefix(line, prefixes...)
	}), "")
}
