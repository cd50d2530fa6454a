package shell

import (
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"
)

func TestAValueLosesItsQuotesAndMarksWhatIsExpanded(t *testing.T) {
	for line, want := range map[string]string{`A=a'b c'"d"`: "ab cd", `A="$PATH:$(pwd)/x"`: "$:$/x", "A=": ""} {
		script, err := syntax.NewParser().Parse(strings.NewReader(line), "")
		if err != nil {
			t.Fatal(err)
		}
		if got := Assigned(script.Stmts[0].Cmd.(*syntax.CallExpr).Assigns[0]); got != want {
			t.Errorf("%s: got %q, want %q", line, got, want)
		}
	}
}
