package ifupdown

import (
	"strings"
	"testing"
)

func TestAContinuedLineIsOneOption(t *testing.T) {
	f := Parse("# note \\\niface a inet static\n up x \\\n y\n address 192.0.2.2\n")
	if len(f.Stanzas) != 1 || len(f.Stanzas[0].Options) != 2 || f.Stanzas[0].Options[1].Line != 5 {
		t.Errorf("got %+v", f)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("auto a\niface a inet static\naddress 192.0.2.2\nnetmask 255.0.0.0\nmapping b\nscript c\niface d inherits a\\")
	f.Fuzz(func(t *testing.T, text string) {
		for _, stanza := range Parse(text).Stanzas {
			if line, _ := stanza.AddressFault(); line > strings.Count(text, "\n")+1 {
				t.Errorf("a fault at line %d, which is past the end", line)
			}
		}
	})
}
