package units

import (
	"slices"
	"testing"
)

func TestAnEmptyAssignmentClearsThoseBeforeIt(t *testing.T) {
	lines := Lines(slices.Concat(
		Parse("a.service", "[Service]\nExecStart=/old\n"),
		Parse("x.conf", "[Service]\nExecStart=\nExecStart = \"-/my program\" \\\n# note\n-v\n"),
	))
	starts := lines.List("Service", "ExecStart")
	if len(starts) != 1 || starts[0].File != "x.conf" || starts[0].Number != 3 {
		t.Fatalf("got %+v", starts)
	}
	if program, optional := CommandProgram(starts[0].Value); program != "/my program" || !optional {
		t.Errorf("the program is %q, optional %v", program, optional)
	}
}

func TestOnlyABrokenHeaderIsFatal(t *testing.T) {
	for text, fatal := range map[string]bool{"[Service": true, "[Servcie]": false, "A=b": false, "[Unit]\nA": false} {
		lines := Parse("a.service", text)
		if len(lines) != 1 || !lines[0].Mistake.Found() || lines[0].Fatal != fatal {
			t.Errorf("%q: got %+v", text, lines)
		}
	}
}
