//go:build accept

package accept

import (
	"testing"

	"smartconfig/scripts/accept/container"
)

func TestSeededServerBoots(t *testing.T) {
	t.Parallel()
	c := container.Recording(t)
	// The sibling is a copy of this machine's /etc, with another name and another site.
	c.Run(`
		mkdir -p /srv/web1/usr/lib && cp -a /etc /srv/web1 && cp /usr/lib/os-release /srv/web1/usr/lib && cd /srv/web1/etc
		echo web1 >hostname; echo 0123456789abcdef0123456789abcdef >machine-id
		rm ssh/ssh_host_*; ssh-keygen -A -f /srv/web1
		rm nginx/sites-enabled/default
		echo 'server { listen 8080; return 200 seeded; }' >nginx/sites-enabled/app
		echo 'MaxAuthTries 4' >ssh/sshd_config.d/app.conf
		sc --root /srv/web1 snapshot
		cat /etc/hostname /etc/machine-id /etc/ssh/ssh_host_* | sha256sum >/srv/identity`)

	if c.Try("sc seed --from /srv/web1 --yes").Code != 1 {
		t.Error("the running machine was seeded without --live")
	}
	// The deadline also runs while the seed is placed, so it leaves a busy machine time for that.
	c.Expect("sc seed --from /srv/web1 --live --yes --timeout 20s >/dev/null; ls /etc/nginx/sites-enabled", "app")
	c.Await("sc status | grep '^seed .*aborted (deadline)' && [ ! -e /.smartconfig-trial ]")
	c.Expect("ls /etc/nginx/sites-enabled", "default")

	// An abort takes the seeded site out of the running server too.
	c.Run("sc seed --from /srv/web1 --live --yes; systemctl restart nginx; ss -Hltn sport 8080 | grep -q .; sc abort")
	c.Expect("ss -Hltn sport 8080; systemctl is-active nginx", "active")

	c.Reboot("sc seed --from /srv/web1 --live --yes --verify 'nginx -t && sshd -t'")
	c.AwaitBaseline()
	c.Expect("systemctl is-system-running --wait", "running")
	c.Expect(`exec 3<>/dev/tcp/127.0.0.1/8080; printf 'GET / HTTP/1.0\r\n\r\n' >&3; tail -n 1 <&3`, "seeded")
	c.Expect("sshd -T | grep maxauthtries", "maxauthtries 4")
	c.Run("cat /etc/hostname /etc/machine-id /etc/ssh/ssh_host_* | sha256sum | cmp - /srv/identity")
	c.Run("sc status | grep '^seed .*from web1 .*committed'")
}
