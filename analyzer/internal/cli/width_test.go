package cli

import (
	"strings"
	"testing"
)

func TestTextIsCutByColumnsNotByCharacters(t *testing.T) {
	for _, c := range []struct{ text, clipped, elided string }{
		{"/etc/short.conf", "/etc/short.conf", "/etc/short.conf"},
		{"/etc/" + strings.Repeat("a", 20) + ".conf", "/etc/aaaaaaaaaaaa...", "/etc/a...aaaaaa.conf"},
		{"/etc/" + strings.Repeat("設", 8) + ".conf", "/etc/設設設設設設...", "/etc/...設設設.conf"},
	} {
		if clipped, elided := clip(c.text, 20), elide(c.text, 20); clipped != c.clipped || elided != c.elided {
			t.Errorf("%s is clipped to %s and elided to %s", c.text, clipped, elided)
		}
	}
}

func TestTiedSpacesTakeAColumnEach(t *testing.T) {
	if got := columns(tied("sc undo 12")); got != 10 {
		t.Errorf("got %d", got)
	}
}
