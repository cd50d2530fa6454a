package own_test

import (
	"testing"

	"smartconfig/analyzer/internal/check"
	"smartconfig/analyzer/internal/check/checktest"
	"smartconfig/analyzer/internal/config"
	"smartconfig/shared/scope"
)

func TestAMistakeInOurOwnFilesIsAWarning(t *testing.T) {
	checktest.Play(t, []checktest.Scenario{
		{"only comments", check.Overlay{config.Path: checktest.File("# a\n"), scope.OverridePath: checktest.File("# b\n")}, ""},
		{"settings", check.Overlay{config.Path: checktest.File("# a\nnonsense\n")}, "warning " + config.Path + ":2 neither pruned"},
		{"scope", check.Overlay{scope.OverridePath: checktest.File("nonsense here\n")}, "warning " + scope.OverridePath + ":1 last valid rules"},
	})
}
