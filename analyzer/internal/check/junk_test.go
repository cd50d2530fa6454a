package check_test

import (
	"fmt"
	"strings"
	"testing"

	"smartconfig/analyzer/internal/check"
	"smartconfig/analyzer/internal/check/checktest"
	"smartconfig/analyzer/internal/distro"
	"smartconfig/shared/accounts"
	"smartconfig/shared/crypttab"
	"smartconfig/shared/fstab"
)

func TestALogInPlaceOfAFileGivesABoundedReport(t *testing.T) {
	c := checktest.Open(t, checktest.SoundRoot(t), checktest.SoundDisks(), true)
	var log strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&log, "2027-01-01T%d host daemon[1]: something /else/%[1]d > happened (here)\n# a comment\n", i)
	}
	for _, path := range []string{
		fstab.Path, crypttab.Path, accounts.PasswdPath, checktest.Sudoers, checktest.SSHDConfig, "/etc/pam.d/common-auth", checktest.GRUBConfig, distro.LocalUnits + "/a.service",
	} {
		t.Run(path, func(t *testing.T) {
			findings := c.Run(check.Overlay{path: checktest.File(log.String())}).Findings.Concerning(path)
			if len(findings) == 0 || len(findings) > 4*check.MaxFaultyLines {
				t.Errorf("%d findings", len(findings))
			}
			if more := checktest.Where(findings, func(f check.Finding) bool { return strings.Contains(f.Message, "more faulty lines") }); len(more) == 0 && path != checktest.GRUBConfig {
				t.Error("nothing says that lines are left out")
			}
		})
	}
}
