//go:build accept

package accept

import (
	"strings"
	"testing"

	"smartconfig/scripts/accept/container"
)

func TestJournalNamesChangesButHoldsNoContent(t *testing.T) {
	t.Parallel()
	c := container.Recording(t)
	const content = "words-that-stay-out-of-the-journal"
	c.Run("echo '# " + content + "' | tee -a /etc/fstab /etc/hosts /etc/issue /etc/ssh/ssh_host_rsa_key")
	c.AwaitRecorded()
	c.Run("systemctl stop scd-recorder")
	c.Await("journalctl -t scd -o cat | grep -x stopped")

	warnings := c.Run("journalctl -t scd -p warning")
	if !strings.Contains(warnings, "/etc/fstab changed") || strings.Contains(warnings, "/etc/issue") {
		t.Errorf("want a warning for tier 1, and none for tier 4:\n%s", warnings)
	}
	c.Run("journalctl -t scd -p info | grep '/etc/issue changed'")
	c.Expect("journalctl --all -o export | grep -ac "+content, "0")
	// Nor any line, long enough to be telling, of any file that it read.
	c.Expect(`grep -rIhE '.{24}' /etc >/srv/lines; journalctl -t scd -o cat | grep -cFf /srv/lines`, "0")
}

func TestRecorderChangesNothingThatItWatches(t *testing.T) {
	t.Parallel()
	c := container.Recording(t)
	// A ctime moves with any change at all, and a directory's with any name made or removed in it.
	const stamps = `find /etc /boot /root/.ssh -printf '%p %i %C@' \( -type f -name '*.unread' -printf ' %A@' -o -true \) -printf '\n' | sort`
	c.Run(`
		systemctl stop scd-recorder
		rm -r /var/lib/smartconfig
		mkdir -p /root/.ssh /boot/grub
		echo x | tee /root/.ssh/authorized_keys /boot/grub/grub.cfg /etc/theirs.unread
		chown www-data /etc/theirs.unread
		` + stamps + ` >/srv/before
		systemctl start scd-recorder`)
	c.AwaitBaseline()
	c.Run("systemctl reload scd-recorder")
	c.Await(container.RecorderJournal + " | grep '^rescan'")
	c.Run("systemctl stop scd-recorder")

	c.Run(stamps + " | diff /srv/before -")
	c.Run("sc log /root/.ssh/authorized_keys /boot/grub/grub.cfg /etc/theirs.unread")
}
