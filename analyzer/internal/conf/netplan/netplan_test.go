package netplan

import "testing"

func TestALaterFileMayDefineWhatAnEarlierOneNames(t *testing.T) {
	var config Config
	if problems := config.Read("a.yaml", "network:\n  vlans:\n    v: {id: 2, link: e}\n"); len(problems) > 0 {
		t.Fatalf("got %+v", problems)
	}
	alone := config.Conflicts()
	if len(alone) != 1 || alone[0].Line != 3 || alone[0].Fault.Code != "netplan/device-undefined" {
		t.Errorf("alone: %+v", alone)
	}
	config.Read("b.yaml", "network: {ethernets: {e: {}}}")
	if together := config.Conflicts(); len(together) > 0 {
		t.Errorf("together: %+v", together)
	}
}

func TestAKeyThatMayBeNewIsOnlyDoubtful(t *testing.T) {
	for key, doubtful := range map[string]bool{"future-key": true, "adresses": false} {
		problems := new(Config).Read("a.yaml", "network: {ethernets: {e: {"+key+": 1}}}")
		if len(problems) != 1 || problems[0].Doubtful != doubtful {
			t.Errorf("%s: got %+v", key, problems)
		}
	}
}
