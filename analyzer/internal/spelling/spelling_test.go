package spelling

import (
	"slices"
	"testing"
)

func TestOnlyALikelySlipGetsASuggestion(t *testing.T) {
	words := slices.Values([]string{"Port", "PermitTTY", "PermitTunnel", "defaults"})
	for typed, want := range map[string]string{
		"Prot":        "Port", // A swap is one slip.
		"PORTS":       "Port",
		"Pot":         "Port",
		"Part":        "Port",
		"Prat":        "", // Two slips are too many for a short word.
		"dfeault":     "defaults",
		"dfualts":     "defaults",
		"dfualtz":     "",
		"PermitTunel": "PermitTunnel",
		"":            "",
	} {
		if got, ok := Nearest(typed, words); got != want || ok != (want != "") {
			t.Errorf("%q: got %q, %v, want %q", typed, got, ok, want)
		}
	}
}
