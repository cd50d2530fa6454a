package plural

import "testing"

func TestCountHasBareDigitsAndTheRightNoun(t *testing.T) {
	for n, want := range map[int]string{0: "0 entries", 1: "1 entry", 1234567: "1234567 entries"} {
		if got := Count(n, "entry"); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
