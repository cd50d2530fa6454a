//go:build accept

package accept

import (
	"slices"
	"testing"

	"smartconfig/scripts/accept/container"
)

// describeEtc prints all that a restore must bring back, without asking sc. The
// account tools' backups and lock are not recorded.
const describeEtc = `
	cd /etc
	each() { find . ! -name '*-' ! -name .pwd.lock "$@"; }
	{ each -printf '%p %y %m %U:%G %l\n'; each -type f -exec sha256sum {} +; each ! -type l -exec getfattr -d -m - {} +; } | sort`

func TestRealToolsAreRecordedAndUndone(t *testing.T) {
	t.Parallel()
	c := container.Recording(t)

	for _, tool := range []struct {
		script string
		paths  []string
	}{
		{`sed -i 's/^#Port 22/Port 2222/' /etc/ssh/sshd_config`, []string{"/etc/ssh/sshd_config"}},
		{`vim -es -u NONE -c 'set nocompatible writebackup backupcopy=no' -c '$put =\"# note\"' -c wq /etc/fstab`, []string{"/etc/fstab"}},
		{`echo 'Defaults lecture=never' | EDITOR='tee -a' visudo`, []string{"/etc/sudoers"}},
		{`useradd alice`, []string{"/etc/group", "/etc/gshadow", "/etc/passwd", "/etc/shadow", "/etc/subgid", "/etc/subuid"}},
		{`systemctl mask cron`, []string{"/etc/systemd/system/cron.service"}},
		{`systemctl enable nftables`, []string{"/etc/systemd/system/sysinit.target.wants/nftables.service"}},
		{`update-alternatives --set pager /bin/more`, []string{"/etc/alternatives/pager", "/etc/alternatives/pager.1.gz"}},
		{`setfacl -m u:www-data:r /etc/crontab; setfattr -n trusted.note -v x /etc/crontab`, []string{"/etc/crontab"}},
	} {
		t.Log(tool.script)
		c.Run("sc tag --force before; " + describeEtc + " >/srv/before")
		c.Run(tool.script)
		c.AwaitRecorded()

		var paths, sets []string
		for _, e := range c.Log("--since before") {
			if e.Origin != "auto" || e.Note != "" {
				t.Errorf("not seen as it happened: %+v", e)
			}
			paths = append(paths, e.Path)
			if !slices.Contains(sets, e.Set) {
				sets = append(sets, e.Set)
			}
		}
		if paths = slices.Compact(slices.Sorted(slices.Values(paths))); !slices.Equal(paths, tool.paths) {
			t.Errorf("recorded %q, want %q", paths, tool.paths)
		}
		// On a busy machine one tool's writes may lie far enough apart to be several sets.
		for _, set := range sets {
			c.Run("sc undo --yes " + set)
		}
		c.Run(describeEtc + " | diff /srv/before -")
	}
}
