package fstab

import (
	"reflect"
	"testing"
)

func TestLinesAreTakenForWhatTheyHave(t *testing.T) {
	got := Parse("# note\nLABEL=a\\040b /my\\040data/ xfs ro,context=\"a,b\" 0 2 # c\n/dev/sda\n")
	want := []Mount{
		{Line: 2, Source: "LABEL=a b", Point: "/my data", Type: "xfs", Options: Options{"ro", `context="a,b"`}, Rest: []string{"0", "2"}},
		{Line: 3, Source: "/dev/sda", Options: Options{}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestBootWaitsForAMountUnlessItIsExcused(t *testing.T) {
	for line, optional := range map[string]bool{
		"a /a xfs defaults": false, "a /a xfs nofail": true, "a / xfs nofail": false,
		"a /a xfs auto,noauto": true, "a /a xfs noauto,auto": false, "a /a xfs x-systemd.wanted-by=b": true,
	} {
		if Parse(line)[0].Optional() != optional {
			t.Errorf("%s: Optional = %v", line, !optional)
		}
	}
}
