//go:build accept

package accept

import (
	"testing"

	"smartconfig/scripts/accept/container"
)

func TestChangesArePushedAndMendAMachineThatLostItsStore(t *testing.T) {
	t.Parallel()
	const idle = "! systemctl is-active smartconfig-push smartconfig-changed && [ ! -e /run/smartconfig/push-due ]"
	c := container.Recording(t)
	c.Run(`
		mkdir -p /etc/smartconfig /srv/far
		cp /etc/fstab /srv/fstab
		printf '[replica]\ndestination = "/srv/far/history"\nrecipients = ["%s"]\n' "$(sc keygen -o /srv/key)" >/etc/smartconfig/config.toml`)
	c.Await("journalctl -q -t sc | grep -o 'sc1[a-z2-7]*' >/srv/signer")

	c.Run("echo '/dev/gone /data ext4 defaults 0 2' >>/etc/fstab")
	c.AwaitRecorded()
	c.Await("{ sc status || :; } | grep '^replica  up to date'")
	// A push wakes no other.
	c.Await(idle)
	c.Expect("systemctl is-system-running; systemctl is-active smartconfig-push.timer", "running\nactive")

	c.Run(`
		systemctl stop scd-recorder
		sc log -n 0 --json >/srv/log
		rm -r /var/lib/smartconfig
		sc pull /srv/far/history --signer /srv/signer --identity /srv/key
		sc log -n 0 --json | cmp - /srv/log
		[ -z "$(sc diff --stat)" ]
		sc undo /etc/fstab
		cmp /etc/fstab /srv/fstab
		systemctl start scd-recorder`)
	c.AwaitBaseline()
	c.Run("echo '# again' >>/etc/fstab")
	c.AwaitRecorded()
	c.Await("sc status | grep '^replica  up to date'")
	c.Expect("sc pull /srv/far/history --json | wc -l", "1")
}
