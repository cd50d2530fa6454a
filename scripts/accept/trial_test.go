//go:build accept

package accept

import (
	"testing"

	"smartconfig/scripts/accept/container"
)

const trialOver = "[ ! -e /.smartconfig-trial ]"

func TestTrialThatBreaksSSHRevertsAtItsDeadline(t *testing.T) {
	t.Parallel()
	c := withAlice(t)
	c.Run("chgrp alice /etc/ssh/sshd_config; chmod 640 /etc/ssh/sshd_config; cp /etc/ssh/sshd_config /srv/before; systemctl stop scd-recorder")

	// The reload's % and $ would not survive a unit file. It waits, so that the lockout is seen.
	c.WriteFile("/srv/change", `
		sc try /etc/ssh --timeout 10s --reload 'until [ -e /srv/seen ]; do sleep 0.1; done; printf %s "$SC_TRIAL%n" >/srv/reloaded; systemctl restart ssh'
		echo Prot 22 >>/etc/ssh/sshd_config
		chgrp root /etc/ssh/sshd_config
		systemctl restart ssh
		touch /srv/broken
		sleep infinity`)
	c.Run("alice sudo sh /srv/change &>/srv/said &")
	c.Await("[ -e /srv/broken ]")
	c.Run("loginctl kill-user --signal=KILL alice; systemctl kill --signal=KILL 'smartconfig-trial-*'")
	c.Expect("alice true 2>/dev/null || echo locked out", "locked out")
	c.Run("touch /srv/seen")

	c.Await("alice true")
	c.Await(trialOver)
	c.Expect("cmp /srv/before /etc/ssh/sshd_config; stat -c '%a %G' /etc/ssh/sshd_config", "640 alice")
	c.Expect("grep -cx 't......%n' /srv/reloaded", "1")
	c.Expect("sc log -p -n 2 /etc/ssh/sshd_config | grep -c '^+Prot 22'", "1")
	c.Await("journalctl -t sc | grep 'aborted trial .* at its deadline: put back 1 path'")
	c.Await(`[ -z "$(systemctl list-units --all --no-legend 'smartconfig-trial-*')" ]`)
}

func TestAbortRestartsAServiceThatHasUsedUpItsStartLimit(t *testing.T) {
	t.Parallel()
	c := container.Recording(t)
	c.Run(`
		mkdir /etc/systemd/system/ssh.service.d
		printf '[Unit]\nStartLimitIntervalSec=1h\n' >/etc/systemd/system/ssh.service.d/limit.conf
		systemctl daemon-reload
		systemd-run --wait --unit=earlier false || :
		sc try /etc/ssh --reload 'systemctl restart ssh'
		echo Prot 22 >>/etc/ssh/sshd_config
		systemctl restart ssh || :`)
	c.Await("journalctl -u ssh | grep 'repeated too quickly'")
	c.Run("sc abort")
	c.Expect("systemctl is-active ssh earlier", "active\nfailed")
}

func TestTrialSparesPackageRunsAndIsItsOwnersToCommit(t *testing.T) {
	t.Parallel()
	c := withAlice(t)
	c.Run(`
		mkdir -p /srv/sample/{DEBIAN,etc}
		cd /srv/sample
		echo packaged | tee etc/sample.conf etc/edited.conf
		printf '%s\n' 'Package: sample' 'Version: 1' 'Architecture: all' 'Maintainer: none' 'Description: sample' >DEBIAN/control
		printf '%s\n' '#!/bin/sh' 'until sc log --json /etc/edited.conf && sc log --json /etc/sample.conf; do sleep 0.1; done' >DEBIAN/postinst
		chmod +x DEBIAN/postinst
		dpkg-deb --build . ../sample.deb
		alice sudo sc try --timeout 1h
		dpkg -i ../sample.deb
		echo mine | tee /etc/edited.conf /etc/mine.conf
		echo '# key' >>/home/alice/.ssh/authorized_keys`)
	c.Expect("{ sc commit 2>&1 || :; } | grep -c -e 'begun by alice' -e '^hint: sc commit t'", "2")
	c.Run("sc abort")
	c.Expect("cat /etc/sample.conf /etc/edited.conf; tail -1 /home/alice/.ssh/authorized_keys; ls /etc/mine.conf", "packaged\npackaged\n# key")

	c.Run(`alice sudo sc try --timeout 1h; echo kept >/etc/mine.conf; sc commit "$(sc status --json | grep -o 't[0-9a-f]\{6\}' | head -1)"`)
	c.Expect("cat /etc/mine.conf; "+trialOver+"; echo over", "kept\nover")
}

func TestTrialAndTheNextBoot(t *testing.T) {
	t.Parallel()
	c := container.Recording(t)

	// Nothing that early has read this file, so one boot is enough. The reload waits for its end.
	c.Reboot("sc try --timeout 1h --reload 'systemctl reload ssh && touch /srv/reloaded'; echo Prot 22 >>/etc/ssh/sshd_config")
	c.Await(trialOver)
	c.Expect("systemctl is-active ssh; ls /srv/reloaded; sc status | grep -c 'aborted at the next boot'", "active\n/srv/reloaded\n1")

	// An edit that no trial could revert after the reboot is reverted before it.
	c.Reboot("sc try --reboot --timeout 1h; echo 'root /dev/sdz none' >/etc/crypttab")
	c.Await(trialOver)
	c.Expect("sc status --json | grep -c 'changed the early boot'; ls /etc/crypttab", "1")
}

func TestTrialSpansOneReboot(t *testing.T) {
	t.Parallel()
	c := container.Recording(t)

	c.Reboot("sc try --reboot --timeout 1h; echo '# tried' >>/etc/fstab")
	c.Expect("sc status | grep -c 'it reverts and reboots in'; tail -1 /etc/fstab", "1\n# tried")
	c.Expect("sc commit >&2; tail -1 /etc/fstab", "# tried")

	// The script leaves the second reboot to the trial.
	c.Reboot("sc try --reboot --timeout 1h; echo '# failed' >>/etc/fstab")
	c.Reboot("echo about to reboot; systemctl start --no-block emergency.target; exit")
	c.Await(trialOver)
	c.Expect("sc status | grep -c 'as its boot failed'; tail -1 /etc/fstab", "1\n# tried")
}
