package check

import (
	"fmt"
	"strings"
	"testing"
)

func TestALogInPlaceOfAFileGivesABoundedReport(t *testing.T) {
	c := open(t, soundRoot(t), soundDisks(), true)
	var log strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&log, "2027-01-01T%d host daemon[1]: something /else/%[1]d > happened (here)\n# a comment\n", i)
	}
	for _, path := range []string{
		fstabPath, crypttabPath, passwdPath, sudoersPath, sshdConfigPath, "/etc/pam.d/common-auth", grubCfg, localUnits + "/a.service",
	} {
		t.Run(path, func(t *testing.T) {
			findings := c.Run(Overlay{path: file(log.String())}).Findings.Concerning(path)
			if len(findings) == 0 || len(findings) > 4*maxFaultyLines {
				t.Errorf("%d findings", len(findings))
			}
			if more := findings.keep(func(f Finding) bool { return strings.Contains(f.Message, "more faulty lines") }); len(more) == 0 && path != grubCfg {
				t.Error("nothing says that lines are left out")
			}
		})
	}
}
