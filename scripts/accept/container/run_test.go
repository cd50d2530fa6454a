package container

import (
	"os/exec"
	"strings"
	"testing"
)

func TestScriptRefusesToRunOnTheHost(t *testing.T) {
	command := exec.Command("bash", "-c", guarded("TOKEN", "echo ran"))
	output, _ := command.CombinedOutput() // the exit code is judged instead
	if code := command.ProcessState.ExitCode(); code != exitRefused || strings.Contains(string(output), "ran") {
		t.Errorf("exit code %d, output %q", code, output)
	}
}
