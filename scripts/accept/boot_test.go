//go:build accept

package accept

import (
	"testing"

	"smartconfig/scripts/accept/container"
)

func TestEditJustBeforeRebootIsRecorded(t *testing.T) {
	t.Parallel()
	c := container.Recording(t)
	c.Run("mkdir -p /root/.ssh; echo '# first' >/root/.ssh/authorized_keys")
	c.AwaitRecorded()

	// A user's file gets one entry a minute, so nothing but the stop can record this one.
	c.Reboot("echo '# second' >>/root/.ssh/authorized_keys; echo '# note' >>/etc/fstab")
	c.AwaitBaseline()

	for _, path := range []string{"/etc/fstab", "/root/.ssh/authorized_keys"} {
		if e := c.Newest(path); e.What != "changed" || e.Note == "while not watching" {
			t.Errorf("want a change recorded before the reboot, got %+v", e)
		}
	}
	c.Expect("systemctl is-system-running", "running")
	c.Expect("systemctl is-active smartconfig-recover.service smartconfig-prune.timer", "active\nactive")
}

func TestBootFinishesAnInterruptedRestore(t *testing.T) {
	t.Parallel()
	c := container.Recording(t)
	c.Run(`
		systemctl stop scd-recorder
		mkdir /etc/many
		fill() { for name in {1..300}; do echo $1 >/etc/many/$name; done; sc tag $1; }
		fill one
		fill two`)

	// The kernel kills the restore as it is about to move its first staged file into place.
	c.Expect(`
		! systemd-run --wait -p SystemCallFilter=~renameat2 -p LimitCORE=0 sc restore --yes --at one /etc/many
		compgen -G '/etc/many/.*.sc-tmp-*' >/dev/null && echo staged`, "staged")
	c.Reboot("")

	c.Await("journalctl -b -t sc | grep 'the interrupted restore'")
	c.Expect("ls -A /etc/many | wc -l; sort -u /etc/many/* | wc -l", "300\n1")
	c.AwaitRecorded()
}

func TestBrokenStoreCannotFailOrHangABoot(t *testing.T) {
	t.Parallel()
	c := container.Recording(t)
	const booted = "systemctl is-active multi-user.target ssh"

	c.Reboot("systemctl stop scd-recorder; echo nonsense >/var/lib/smartconfig/format")
	c.Expect(booted, "active\nactive")
	c.Await("journalctl -b -t sc | grep ' sc: '")
	c.Expect("systemctl is-failed smartconfig-recover", "active")

	// Opening a FIFO blocks, as a dead disk would. The limit is cut only to save time.
	c.Expect("systemctl show --value -p TimeoutStartUSec smartconfig-recover", "30s")
	c.WriteFile("/etc/systemd/system/smartconfig-recover.service.d/short.conf", "[Service]\nTimeoutStartSec=1s\n")
	c.Reboot("systemctl stop scd-recorder; rm /var/lib/smartconfig/format; mkfifo /var/lib/smartconfig/format")
	c.Expect(booted, "active\nactive")
	c.Expect("systemctl show --value -p Result smartconfig-recover", "timeout")
}

func TestPruneUnitPrunesBesideTheRecorder(t *testing.T) {
	t.Parallel()
	c := container.Recording(t)
	c.Run("systemctl start smartconfig-prune")
	c.Await("journalctl -t sc | grep 'nothing to prune'")

	// The same unit with a bound that it cannot meet, so that it rewrites the store.
	c.Run("seq 50000 >/etc/bulky; sc snapshot; echo small >/etc/bulky; sc snapshot")
	c.WriteFile("/etc/systemd/system/smartconfig-prune.service.d/bound.conf", "[Service]\nExecStart=/usr/sbin/sc prune --yes --max-size 1KiB\n")
	c.Run("systemctl daemon-reload; systemctl start smartconfig-prune")
	c.Await("journalctl -t sc | grep ': pruned '")
	c.Run("sc fsck")
	expectLiveRecording(t, c, "/etc/fstab")
}
