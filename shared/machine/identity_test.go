package machine

import (
	"strings"
	"testing"

	"smartconfig/shared/systest"
)

func identityOf(t *testing.T, files map[string]string) Identity {
	t.Helper()
	m, err := Open(systest.Root(t, files), "")
	systest.Must(t, err)
	defer m.Close()
	return m.Identity()
}

func TestMachinesDifferOnlyIfBothHaveAnID(t *testing.T) {
	const id = "0123456789abcdef0123456789abcdef"
	own := identityOf(t, map[string]string{"etc/machine-id": id + "\n"})
	if strings.Contains(own.Machine, id) {
		t.Error("the identity reveals machine-id")
	}
	for content, same := range map[string]bool{id: true, "": true, "uninitialized\n": true, "f" + id[1:]: false} {
		other := identityOf(t, map[string]string{"etc/machine-id": content})
		if own.SameMachine(other) != same {
			t.Errorf("with the id %q, want the same machine: %v", content, same)
		}
	}
}

func TestTheReleaseComesFromEtcOrElseFromUsr(t *testing.T) {
	const vendors = "ID=debian\nID_LIKE=other\nVERSION_ID=\"12\"\n"
	for want, files := range map[string]map[string]string{
		"":          nil,
		"debian 12": {"usr/lib/os-release": vendors},
		"arch":      {"usr/lib/os-release": vendors, "etc/os-release": "ID='arch'\n"},
	} {
		if got := identityOf(t, files).Release; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
