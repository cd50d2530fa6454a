package check

import (
	"math/rand/v2"
	"os/exec"
	"syscall"
	"testing"

	"smartconfig/shared/systest"
)

// randomPAMRules returns rules whose modules give everyone the same answer, so that one try shows whether anyone gets in.
func randomPAMRules(random *rand.Rand, includes bool) (text string) {
	for range 1 + random.IntN(4) {
		module := pick(random, "pam_permit.so", "pam_permit.so", "pam_permit.so", "pam_deny.so", "pam_gone.so")
		rule := pick(random, "required", "requisite", "sufficient", "optional", "optional", "[success=1 default=ignore]", "[default=1]",
			"[success=ok module_unknown=ignore default=bad]", "[success=done default=die]") + " " + module
		if includes && random.IntN(6) == 0 {
			rule = pick(random, "include", "substack") + " " + pick(random, "part", "part", "gone")
		}
		text += pick(random, "", "", "-") + "account " + rule + "\n"
	}
	return text
}

func pick(random *rand.Rand, choices ...string) string { return choices[random.IntN(len(choices))] }

func TestAgreementWithPAM(t *testing.T) {
	t.Parallel()
	dir := systest.Overlay(t, serverRoot(t))
	systest.Write(t, dir+"/etc/login.defs", "FAIL_DELAY 0\n")
	c := open(t, serverRoot(t), nil, false)
	random := rand.New(rand.NewPCG(*mutationSeed, 0))
	refused := 0
	for range *mutations {
		service := "auth required pam_permit.so\nsession required pam_permit.so\n" + randomPAMRules(random, true)
		part := randomPAMRules(random, false)
		systest.Write(t, dir+pamDir+"/su", service)
		systest.Write(t, dir+pamDir+"/part", part)
		su := exec.Command("/bin/su", "-c", "true")
		su.Dir, su.Env, su.SysProcAttr = "/", []string{"LC_ALL=C"}, &syscall.SysProcAttr{Chroot: dir}
		output, err := su.CombinedOutput()
		if err != nil {
			refused++
		}
		// As login's, since su's own may be meant to refuse everyone.
		findings := c.run([]builtIn{{"pam", checkPAM}}, Overlay{pamDir + "/login": file(service), pamDir + "/part": file(part)}).Findings
		if blockers := findings.AtLeast(Blocker); (len(blockers) > 0) != (err != nil) {
			t.Errorf("%spart:\n%ssu: %v %s; %d blockers", service, part, err, output, len(blockers))
		}
	}
	if t.Logf("%d stacks: %d refuse everyone", *mutations, refused); refused == 0 || refused == *mutations {
		t.Error("su gives every stack the same answer")
	}
}
