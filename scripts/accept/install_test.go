//go:build accept

package accept

import (
	"os"
	"strings"
	"testing"

	"smartconfig/scripts/accept/container"
)

const recorderPID = "systemctl show --value -p MainPID scd-recorder"

func TestInstallingIsAllItTakes(t *testing.T) {
	t.Parallel()
	c := container.Recording(t)

	c.Expect("sc cat /etc/ssh/sshd_config | cmp - /etc/ssh/sshd_config && echo same", "same")
	c.Expect("sc diff --stat --exit-code; echo $?", "0")
	c.Expect("stat -c '%a %U' /var/lib/smartconfig", "700 root")
	c.Expect("find /var/lib/smartconfig ! -type l -perm /077; echo end", "end")
	for path := range strings.FieldsSeq(c.Run("ls /etc/ssh/ssh_host_*_key /etc/machine-id")) {
		if e := c.Newest(path); e.Kind != "fingerprint" {
			t.Errorf("want a fingerprint, got %+v", e)
		}
	}
	c.Expect("systemctl is-active smartconfig-prune.timer", "active")
	c.Expect("{ sc --version; scd-recorder --version; } | grep -c ', store format [0-9]'", "2")
	c.Expect("dpkg --verify smartconfig; echo $?", "0")
}

func TestUpgradingRestartsTheRecorderUnlessDisabled(t *testing.T) {
	t.Parallel()
	c := container.Recording(t)

	old := c.Run(recorderPID)
	c.Install()
	if c.Run(recorderPID) == old {
		t.Error("the old recorder is still running")
	}

	c.Run("systemctl disable --now scd-recorder; dpkg -i " + c.Package(".deb"))
	c.Expect("systemctl is-enabled scd-recorder", "disabled")
	c.Expect("systemctl is-active scd-recorder", "inactive")
}

func TestRemovingKeepsTheHistory(t *testing.T) {
	t.Parallel()
	c := container.Recording(t)
	c.Run("echo kept >/etc/witness")
	c.AwaitRecorded()
	witness := c.Newest("/etc/witness")

	c.Run("sc try /etc/witness")
	if refusal := c.Try("dpkg --remove smartconfig 2>&1"); refusal.Code == 0 || !strings.Contains(refusal.Stdout, "a trial has not ended") {
		t.Fatalf("removing during a trial: %v", refusal)
	}
	c.Expect("systemctl is-active scd-recorder 'smartconfig-trial-*'", "active\nactive")
	c.Run("sc commit")

	for _, action := range []string{"--remove", "--purge"} {
		if said := c.Run("dpkg " + action + " smartconfig"); !strings.Contains(said, "kept in /var/lib/smartconfig") {
			t.Errorf("dpkg %s does not say where the history is:\n%s", action, said)
		}
		c.Expect("pgrep -c scd-recorder", "0")
		c.Expect("systemctl list-units --state=active,failed --no-legend 'smartconfig-*'; echo end", "end")
		if action == "--purge" {
			c.Expect(`find /etc /usr -name '*smartconfig*' -o -name 'scd-*'; echo end`, "end")
		}
		c.Install()
		if got := c.Newest("/etc/witness"); got != witness {
			t.Errorf("after dpkg %s: got %+v, want %+v", action, got, witness)
		}
	}
}

func TestInstallsBesideTheSpreadsheet(t *testing.T) {
	t.Parallel()
	c := container.Boot(t)
	// It is never run, so the libraries that it wants do not matter.
	c.Run("dpkg --force-depends -i " + c.CopyIn(os.Getenv("ACCEPT_SPREADSHEET")))
	c.Install()

	c.Expect("dpkg -S /usr/bin/sc /usr/sbin/sc", "sc: /usr/bin/sc\nsmartconfig: /usr/sbin/sc")
	c.Expect("man -w 1 sc; man -w 8 sc", "/usr/share/man/man1/sc.1.gz\n/usr/share/man/man8/sc.8.gz")
	c.Expect("set +e; . /usr/share/bash-completion/bash_completion; __load_completion sc; complete -p sc", "complete -F _smartconfig sc")
}
