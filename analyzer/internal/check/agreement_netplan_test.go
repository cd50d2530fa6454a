package check

import (
	"os/exec"
	"testing"

	"smartconfig/shared/systest"
)

func TestAgreementWithNetplan(t *testing.T) {
	t.Parallel()
	const name = "/etc/netplan/a.yaml"
	generate := debianTool(t, "netplan-generate")
	seeds := []string{readFile(t, "testdata/netplan-server.yaml"), readFile(t, "testdata/netplan-laptop.yaml")}
	compare(t, checkNetplan, name, seeds, nil, func(file string) bool {
		root := systest.Root(t, map[string]string{name: readFile(t, file)})
		return withoutRun(generate, "--root-dir", root).Run() == nil
	})
}

// withoutRun hides the host's /run from a program, which then reaches none of its daemons.
func withoutRun(command ...string) *exec.Cmd {
	return exec.Command("unshare", append([]string{"--mount", "sh", "-c", `mount -t tmpfs none /run && exec "$@"`, "sh"}, command...)...)
}
