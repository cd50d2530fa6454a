package reload

import (
	"slices"
	"strings"
	"testing"
	"time"

	"smartconfig/analyzer/internal/distro"
	"smartconfig/analyzer/internal/systemd"
)

const armedAt = time.Hour

// machine describes units by name. A suffix says that one was restarted (+) or
// has died (!) after the arming, or died long before it (?).
func machine(units string) State {
	state := State{Init: withSystemd, units: map[string]systemd.Unit{}, advice: map[*distro.Reload]string{}}
	for word := range strings.FieldsSeq(units) {
		name := strings.TrimRight(word, "+!?")
		unit := systemd.Unit{Name: name, State: systemd.Active, CanReload: name != "shop.service"}
		switch word[len(name):] {
		case "+":
			unit.Started, unit.Changed = 2*armedAt, 2*armedAt
		case "!":
			unit.State, unit.Changed = systemd.Failed, 2*armedAt
		case "?":
			unit.State = systemd.Failed
		}
		state.units[name] = unit
	}
	for i := range distro.Reloads {
		if r := &distro.Reloads[i]; len(r.Advice) > 0 {
			state.advice[r] = r.Advice[0]
		}
	}
	return state
}

func noted(state State) *Before { return newBefore(state, []string{"/etc"}, Head{}, armedAt) }

func planned(before *Before, now State, change Reverted) string {
	p := newPlanner(before, now, change)
	stops := p.stops()
	starts, owed := p.starts()
	var commands []string
	for _, s := range slices.Concat(stops, starts) {
		commands = append(commands, strings.TrimPrefix(s.String(), "systemctl "))
	}
	for _, command := range owed {
		commands = append(commands, "owed: "+command)
	}
	return strings.Join(commands, "; ")
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestUnitsGoBackToHowTheyWere(t *testing.T) {
	const sshd, units = "/etc/ssh/sshd_config", "/etc/systemd/system/"
	for _, c := range []struct{ name, before, now, paths, want string }{
		{"a running service is reloaded", "ssh.service nginx.service", "ssh.service nginx.service+", sshd, "reload ssh.service"},
		{"a restarted one is restarted", "sshd.service", "sshd.service+", sshd + " /etc/ssh/ssh_host_rsa_key", "restart sshd.service"},
		{"a dead one is started", "ssh.service", "ssh.service!", sshd, "start ssh.service"},
		{"one that was not in use is not", "", "", sshd, ""},
		{"an older failure stays on show", "ssh.service?", "ssh.service?", sshd, ""},
		{"one that was first started is stopped", "", "nginx.service+ cron.service+", "/etc/nginx/nginx.conf", "stop nginx.service"},
		{"the client's settings concern no service", "ssh.service", "ssh.service", "/etc/ssh/ssh_config", ""},
		{"nothing runs if nothing changed", "nginx.service", "nginx.service!", "", ""},
		{"but the way in is started", "ssh.service", "", "", "start ssh.service"},
		{"a socket listens anew", "ssh.socket ssh.service", "ssh.socket+ ssh.service+", sshd, "daemon-reload; stop ssh.service; restart ssh.socket; start ssh.service"},
		{"an idle socket starts no service", "ssh.socket", "ssh.socket+", sshd, "daemon-reload; restart ssh.socket"},
		{"a new socket gives way", "ssh.service", "ssh.socket+ ssh.service+", sshd, "stop ssh.socket; restart ssh.service"},
		{"an enabled unit is stopped first", "", "shop.service+", units + "multi-user.target.wants/shop.service", "stop shop.service; daemon-reload"},
		{"a masked unit is started", "cron.service", "", units + "cron.service", "daemon-reload; start cron.service"},
		{"a template reaches its instances", "a@1.service a@2.service", "a@1.service+ a@2.service", units + "a@.service.d/x.conf", "daemon-reload; restart a@1.service"},
		{"a service is found by its name", "haproxy.service", "haproxy.service", "/etc/haproxy/haproxy.cfg", "reload haproxy.service"},
		{"one that never read the change runs on", "shop.service", "shop.service", "/etc/shop.conf", ""},
		{"any service that died is started", "shop.service", "shop.service!", "/etc/ssl/site.pem", "start shop.service"},
		{"ifupdown is restarted", "networking.service", "networking.service", "/etc/network/interfaces.d/eth0", "restart networking.service"},
		{"netplan has to be installed", "systemd-networkd.service", "systemd-networkd.service", "/etc/netplan/a.yaml", ""},
		{"firewalld has its own command", "firewalld.service", "firewalld.service", "/etc/firewalld/zones/public.xml", "firewall-cmd --reload"},
		{"a firewall that was only started is stopped", "", "firewalld.service+", "", "stop firewalld.service"},
		{"unknown rules are flushed by a restart", "nftables.service", "nftables.service", "/etc/nftables.conf", "restart nftables.service"},
		{"or else are left to a person", "", "", "/etc/nftables.conf", "owed: systemctl reload nftables"},
	} {
		t.Run(c.name, func(t *testing.T) {
			expect(t, planned(noted(machine(c.before)), machine(c.now), Reverted{Paths: strings.Fields(c.paths)}), c.want)
		})
	}
}

func TestAfterABootOnlyWhatWasBuiltIsMadeAgain(t *testing.T) {
	before, now := machine("ssh.service"), machine("ssh.service+ nginx.service+")
	before.Built = map[string]int64{"/boot/grub/grub.cfg": 1, "/boot/initrd.img-6": 1}
	now.Built = map[string]int64{"/boot/grub/grub.cfg": 2, "/boot/initrd.img-6": 1}
	paths := []string{"/etc/ssh/sshd_config", "/etc/nginx/nginx.conf", "/etc/default/grub", "/etc/crypttab"}
	expect(t, planned(noted(before), now, Reverted{Paths: paths, Unread: true}), "update-grub")
	expect(t, planned(noted(before), now, Reverted{Paths: append(paths, "/boot/grub/grub.cfg"), Unread: true}), "")
}

func TestEditsBeforeTheArmingAreAllowedFor(t *testing.T) {
	now := machine("ssh.service! backup.service! nftables.service+")
	now.Filter = &Filter{Native: tables{"inet tried": "already loaded"}}
	link := "/etc/systemd/system/sysinit.target.wants/nftables.service"
	paths := []string{"/etc/ssh/sshd_config", "/etc/nftables.conf", link}
	before := newBefore(now, []string{"/etc"}, Head{Began: time.Now().Add(-2 * armedAt), Changed: paths, Created: []string{link}}, 3*armedAt)
	expect(t, planned(before, now, Reverted{Paths: paths}), "stop nftables.service; daemon-reload; start ssh.service")
}

func TestSshdThatDiedBeforeTheTrialIsStartedWhateverStateItWasSeenIn(t *testing.T) {
	paths := []string{"/etc/ssh/sshd_config"}
	head := Head{Began: time.Now().Add(-2 * armedAt), Changed: paths}
	for _, seen := range []systemd.Unit{{State: "activating", Changed: 2 * armedAt}, {State: systemd.Failed}} {
		atArming := machine("ssh.service")
		atArming.units["ssh.service"] = seen
		before := newBefore(atArming, []string{"/etc"}, head, 3*armedAt)
		expect(t, planned(before, machine("ssh.service!"), Reverted{Paths: paths}), "start ssh.service")
	}
}

func TestTunnelsComeUpAsTheyWereBroughtUp(t *testing.T) {
	before, now := machine("wg-quick@wg0.service"), machine("wg-quick@wg0.service!")
	before.Tunnels, now.Tunnels = []string{"wg0", "hand", "other"}, []string{"new", "other"}
	p := newPlanner(noted(before), now, Reverted{Paths: []string{tunnelFile("wg0"), tunnelFile("hand"), tunnelFile("new"), tunnelFile("idle")}})
	if stops := p.stops(); len(stops) != 1 || stops[0].command != "wg-quick down new" {
		t.Errorf("stops: %v", stops)
	}
	now.Tunnels = []string{"other"}
	expect(t, planned(p.before, now, p.change), "start wg-quick@wg0.service; wg-quick up hand")
}

func TestOnlyChangedAndDisplacedConnectionsAreActivated(t *testing.T) {
	const dir = "/etc/NetworkManager/system-connections/"
	before, now := machine("NetworkManager.service"), machine("NetworkManager.service")
	before.Connections = parseConnections("a:" + dir + "edited\nb:" + dir + "displaced\nc:" + dir + "same\nd:/run/docker0\n")
	now.Connections = parseConnections("a:" + dir + "edited\nc:" + dir + "same\ne:" + dir + "new\n")
	expect(t, planned(noted(before), now, Reverted{Paths: []string{dir + "edited", dir + "new"}}),
		"nmcli connection reload; nmcli connection up uuid a; nmcli connection up uuid b")
}

func TestOnlyKernelSettingsThatTheFilesNamedGoBack(t *testing.T) {
	before, now := machine(""), machine("")
	before.Kernel = map[string]string{"net/ipv4/conf/eth0.7/rp_filter": "0", "net/ipv4/conf/lo/arp_ignore": "0", "net/ipv4/ip_forward": "0", "vm/swappiness": "60"}
	now.Kernel = map[string]string{"net/ipv4/conf/eth0.7/rp_filter": "1", "net/ipv4/conf/lo/arp_ignore": "8", "net/ipv4/ip_forward": "1", "vm/swappiness": "60"}
	keys := parseKeys("# net.ipv4.ip_forward=1\n-net.ipv4.conf.eth0/7.rp_filter = 1\nnet/ipv4/conf/*/arp_ignore=8\nvm.swappiness=60")
	expect(t, planned(noted(before), now, Reverted{Paths: []string{"/etc/sysctl.d/a.conf"}, Named: Named{Keys: keys}}),
		"cat >/proc/sys/net/ipv4/conf/eth0.7/rp_filter; cat >/proc/sys/net/ipv4/conf/lo/arp_ignore")
}

func TestSubjectsAreWhatIsInUseAndCovered(t *testing.T) {
	before := newBefore(machine("ssh.service nginx.service haproxy.service"), []string{"/etc/ssh", "/etc/haproxy", "/etc/postfix"}, Head{}, armedAt)
	expect(t, strings.Join(before.Subjects([]string{"/etc/haproxy/haproxy.cfg"}), " "), "ssh.service haproxy.service")
}
