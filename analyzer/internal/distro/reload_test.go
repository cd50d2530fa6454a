package distro

import (
	"slices"
	"testing"

	"smartconfig/shared/sysroot"
	"smartconfig/shared/systest"
)

func TestAPathLeadsToTheUnitThatItShapes(t *testing.T) {
	for _, c := range []struct {
		path, unit string
		enables    bool
	}{
		{"/etc/systemd/system/shop.service", "shop.service", false},
		{"/etc/systemd/system/shop@.service.d/limits.conf", "shop@.service", false},
		{"/etc/systemd/system/multi-user.target.wants/shop.service", "shop.service", true},
		{"/etc/systemd/system/shop.service.upholds/till.service", "till.service", true},
		{"/etc/systemd/user/shop.service", "", false},
	} {
		if unit, enables := UnitOf(c.path); unit != c.unit || enables != c.enables {
			t.Errorf("%s: got %q, %v", c.path, unit, enables)
		}
	}
}

func TestAServiceIsGuessedOnlyForProgramsThatAreNotListed(t *testing.T) {
	for path, want := range map[string]string{
		"/etc/shop/settings":  "shop.service",
		"/etc/shop.conf":      "shop.service",
		"/etc/shop.conf.d/a":  "shop.service",
		"/etc/default/shop":   "shop.service",
		"/etc/sysconfig/shop": "shop.service",
		"/etc/default/ssh":    "",
		"/boot/shop.conf":     "",
	} {
		if got := ServiceOf(path); got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}

func TestAdviceOnSSHSuitsTheDistribution(t *testing.T) {
	const debian, ubuntu = "lib/systemd/system/ssh.service", "etc/systemd/system/sockets.target.wants/ssh.socket"
	ssh := Reloads[slices.IndexFunc(Reloads, func(r Reload) bool { return r.Concerns("/etc/ssh/sshd_config") })]
	for want, files := range map[string]map[string]string{
		"systemctl reload-or-restart sshd":                                              nil,
		"systemctl reload-or-restart ssh":                                               {debian: ""},
		"systemctl daemon-reload && systemctl stop ssh && systemctl restart ssh.socket": {debian: "", ubuntu: ""},
	} {
		root, err := sysroot.Open(systest.Root(t, files))
		systest.Must(t, err)
		if got := ssh.Advise(root); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		root.Close()
	}
}
