//go:build accept

package accept

import (
	"testing"

	"smartconfig/scripts/accept/container"
)

func TestUnitsAreSound(t *testing.T) {
	t.Parallel()
	c := container.Recording(t)

	// verify only warns of a directive that it does not know, so it must be silent too.
	c.Expect(`systemd-analyze verify $(dpkg -L smartconfig | grep -E '/systemd/system/[^/]+\.(service|timer|path)$') 2>&1; echo $?`, "0")
	t.Log(c.Run("systemd-analyze security --threshold=40 scd-recorder.service | tail -n 1"))
	c.Expect("grep -E '^(NoNewPrivs|Seccomp):' /proc/$("+recorderPID+")/status", "NoNewPrivs:\t1\nSeccomp:\t2")
	c.Expect("systemctl show --value -p Before scd-recorder", "shutdown.target")
}

func TestRecorderSeesEveryMountAndPinsNone(t *testing.T) {
	t.Parallel()
	c := container.Recording(t)
	c.Expect("readlink /proc/$("+recorderPID+")/ns/mnt", c.Run("readlink /proc/1/ns/mnt"))

	c.Run(`
		mount -t tmpfs boot /boot
		mount -t tmpfs home /home
		useradd --create-home alice
		install -d -o alice -m 700 /home/alice/.ssh /boot/grub
		echo '# first' | tee /boot/grub/grub.cfg /home/alice/.ssh/authorized_keys
		chown alice /home/alice/.ssh/authorized_keys
		chmod 600 /home/alice/.ssh/authorized_keys
		install -d -g daemon -m 1730 /var/spool/cron/crontabs
		install -o alice -m 600 /boot/grub/grub.cfg /var/spool/cron/crontabs/alice`)
	c.Await("sc log --json /var/spool/cron/crontabs/alice | grep '\"kind\":\"file\"'")
	c.Await("sc cat /boot/grub/grub.cfg; sc cat /home/alice/.ssh/authorized_keys")
	c.Await("mount -o remount,ro /boot; mount -o remount,rw /boot")
	c.Run("echo '# second' >>/boot/grub/grub.cfg")
	c.Await("sc cat /boot/grub/grub.cfg | grep second")

	// Each is busy for the moment that the recorder reads from it.
	c.Await("umount /boot")
	c.Await("umount /home")
	c.Run("systemctl stop scd-recorder")
	if e := c.Newest("/boot/grub/grub.cfg"); e.Kind != "file" {
		t.Errorf("an unmount passed for a deletion: %+v", e)
	}
}

func TestStoreCanBeRemountedUnderTheRecorder(t *testing.T) {
	t.Parallel()
	c := container.Boot(t)
	c.Run("mkdir /var/lib/smartconfig; mount -t tmpfs -o mode=700 store /var/lib/smartconfig")
	c.Install()

	c.Await("mount -o remount,ro /var/lib/smartconfig")
	c.Run("mount -o remount,rw /var/lib/smartconfig")
	expectLiveRecording(t, c, "/etc/fstab")
}
