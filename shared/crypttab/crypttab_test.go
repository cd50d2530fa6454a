package crypttab

import (
	"reflect"
	"testing"

	"smartconfig/shared/fstab"
)

func TestLinesAreTakenForWhatTheyHave(t *testing.T) {
	got := Parse("# note\nvault LABEL=a\\040b /my\\040key luks,header=/h\r\nbare\n")
	want := []Volume{
		{Line: 2, Name: "vault", Device: "LABEL=a b", Key: "/my key", RawKey: `/my\040key`, Options: fstab.Options{"luks", "header=/h"}},
		{Line: 3, Name: "bare", Options: fstab.Options{}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
