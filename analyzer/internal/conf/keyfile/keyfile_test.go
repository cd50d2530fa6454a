package keyfile

import (
	"strings"
	"testing"
)

// Each is what NetworkManager 1.42 makes of the text.
func TestMistakes(t *testing.T) {
	for text, line := range map[string]int{
		"  [main]  \n  a = b\r\n": 0, "[main\n": 1, "a=b\n": 1, "[main]\njunk\n": 2, "[main] # note\n": 1, "[main]\n=b\n": 2, "[]\n": 1,
	} {
		if got := Parse(text).MistakeLine; got != line {
			t.Errorf("%q: a mistake at line %d, want %d", text, got, line)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("[a]\nb = c\n# d\n")
	f.Fuzz(func(t *testing.T, text string) {
		if line := Parse(text).MistakeLine; line > strings.Count(text, "\n")+1 {
			t.Errorf("a mistake at line %d, which is past the end", line)
		}
	})
}
