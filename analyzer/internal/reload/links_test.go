package reload

import (
	"io"
	"reflect"
	"testing"

	"smartconfig/shared/systest"
)

func TestAbortRemovesTheLinksAndAddressesThatTheAbandonedFilesMade(t *testing.T) {
	systest.NeedTools(t, "ip")
	const (
		card   = "ip link add eth0 type veth peer name switch; ip address add 10.9.0.2/24 dev eth0\n"
		others = "ip link add docker0 type bridge; ip address add 10.7.0.2/24 dev eth0\n"
		tried  = `ip link add br0 type bridge; ip link set eth0 master br0; ip address add 10.9.0.2/24 dev br0
			ip link add v0 type veth peer name v1; ip address add 10.8.0.2/24 dev eth0; ip address add 10.8.0.3/24 dev eth0`
		abandoned = "br0:\n interfaces: [eth0, v0, v1]\n addresses: [10.9.0.2/24, 10.8.0.2/24, 10.8.0.3/24]\n"
	)
	isolateNetwork(t)
	shell(t, card+others, "")
	want := readLinks()

	isolateNetwork(t)
	shell(t, card, "")
	before, now := machine("networking.service"), machine("networking.service")
	before.Links = readLinks()
	shell(t, others+tried, "")
	now.Links = readLinks()
	change := Reverted{Paths: []string{"/etc/network/interfaces"}, Named: Named{Network: namedIn(abandoned, now.Links)}}
	steps, _ := newPlanner(noted(before), now, change).starts()
	last := len(steps) - 1
	expect(t, steps[last].String(), "systemctl restart networking.service")
	host := Host{Shell: func(command string, _ io.Reader) string {
		shell(t, command, "")
		return ""
	}}
	host.runAll(steps[:last])
	got := readLinks()
	if len(got) == 0 || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func TestNetworkdKeepsRunningAndLetsGoOfABridgeBeforeThatIsDeleted(t *testing.T) {
	before, now := machine("systemd-networkd.service"), machine("systemd-networkd.service+")
	bridge := Link{Name: "br0"}
	bridge.Info.Kind = "bridge"
	before.Links, now.Links = []Link{{Name: "eth0"}}, []Link{{Name: "eth0"}, bridge, {Name: "plugged"}}
	change := Reverted{Paths: []string{"/etc/systemd/network/br0.netdev"}, Named: Named{Network: []string{"eth0", "br0", "plugged"}}}
	expect(t, planned(noted(before), now, change), "networkctl reload || systemctl restart systemd-networkd; ip link delete dev br0")
}

func TestNetworkThatWasTakenDownBeforeAnyEditComesUp(t *testing.T) {
	const units = "networking.service NetworkManager.service"
	before, now := machine(units), machine(units)
	before.Links = []Link{{Name: "eth0", Flags: []string{"UP"}, Addresses: []Address{{"10.9.0.2", 24}}}, {Name: "idle"}}
	now.Links = []Link{{Name: "eth0"}, {Name: "idle"}}
	expect(t, planned(noted(before), now, Reverted{}), "ip link set dev eth0 up; restart networking.service")

	now.Links = before.Links
	before.Connections = map[string]string{"a": "/etc/NetworkManager/system-connections/a"}
	expect(t, planned(noted(before), now, Reverted{}), "nmcli connection reload; nmcli connection up uuid a")
}

func TestHostnameGoesBackWithItsFile(t *testing.T) {
	before, now := machine(""), machine("")
	before.Hostname, now.Hostname = "web1", "tried"
	expect(t, planned(noted(before), now, Reverted{Paths: []string{"/etc/hostname"}}), "hostname web1")
}
