package conftext

import (
	"maps"
	"slices"
	"testing"
)

func TestSettingsKeepTheirLineNumbers(t *testing.T) {
	got := maps.Collect(Settings(" # note\n\r\n\ta b \r\nc # d"))
	if want := map[int]string{3: "a b", 4: "c # d"}; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestANoBreakSpaceStaysInItsField(t *testing.T) {
	if got, want := Fields("a\u00a0b\tc\v\xff"), []string{"a\u00a0b", "c", "\xff"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
