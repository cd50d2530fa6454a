package network_test

import (
	"os/exec"
	"testing"

	"smartconfig/analyzer/internal/check/checktest"
	"smartconfig/analyzer/internal/check/network"
	"smartconfig/shared/systest"
)

func TestAgreementWithNetplan(t *testing.T) {
	t.Parallel()
	const name = "/etc/netplan/a.yaml"
	generate := checktest.DebianTool(t, "netplan-generate")
	seeds := []string{checktest.ReadFile(t, "testdata/netplan-server.yaml"), checktest.ReadFile(t, "testdata/netplan-laptop.yaml")}
	checktest.Compare(t, network.Netplan, name, seeds, nil, func(file string) bool {
		root := systest.Root(t, map[string]string{name: checktest.ReadFile(t, file)})
		return withoutRun(generate, "--root-dir", root).Run() == nil
	})
}

// withoutRun hides the host's /run from a program, which then reaches none of its daemons.
func withoutRun(command ...string) *exec.Cmd {
	return exec.Command("unshare", append([]string{"--mount", "sh", "-c", `mount -t tmpfs none /run && exec "$@"`, "sh"}, command...)...)
}
