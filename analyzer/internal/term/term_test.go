package term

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
		clipped := Clip(c.text, 20)
		elided := Elide(c.text, 20)
		if clipped != c.clipped || elided != c.elided {
			t.Errorf("%s is clipped to %s and elided to %s", c.text, clipped, elided)
		}
	}
}

func TestTiedSpacesTakeAColumnEach(t *testing.T) {
	if got := Columns(Tied("sc undo 12")); got != 10 {
		t.Errorf("got %d", got)
	}
}

// shown returns what show writes to a terminal of some width, or into a pipe for zero.
func shown(width int, show func(*Output)) string {
	var text strings.Builder
	out := Plain(&text)
	out.width = width
	show(out)
	out.Flush()
	return text.String()
}

func TestASentenceBreaksBetweenWordsButNotInWhatIsTiedNorInAPipe(t *testing.T) {
	say := func(out *Output) {
		out.Say("nothing was restored; to see why: %s", Tied("sc --root /mnt log /etc/fstab"))
	}
	for width, want := range map[int]string{
		0:  "nothing was restored; to see why: sc --root /mnt log /etc/fstab\n",
		40: "nothing was restored; to see why:\n  sc --root /mnt log /etc/fstab\n",
		24: "nothing was restored;\n  to see why:\n  sc --root /mnt log /etc/fstab\n",
	} {
		if got := shown(width, say); got != want {
			t.Errorf("at width %d:\n%s", width, got)
		}
	}
}

func TestHeightCountsTheRowsThatAreShown(t *testing.T) {
	const text = "one two three four five six seven eight nine"
	for _, c := range []struct {
		overflow Overflow
		want     string
		height   int
	}{
		{Wrap, "note one two three four five\n     six seven eight nine\n", 2},
		{Cut, "note one two three four fi...\n", 1},
		{Unbroken, "note " + text + "\n", 2}, // The terminal wraps it.
	} {
		line := Line{Label: "note ", Text: text, Overflow: c.overflow}
		height := 0
		got := shown(30, func(out *Output) {
			out.PrintLines(line)
			height = out.Height([]Line{line})
		})
		if got != c.want || height != c.height {
			t.Errorf("overflow %d takes %d rows:\n%s", c.overflow, height, got)
		}
	}
}

func TestColourTakesNoColumns(t *testing.T) {
	got := shown(21, func(out *Output) {
		out.colored = true
		out.PrintRows(out.Flow(2, Chunk{"replace", Bold}, Chunk{" /etc/fstab.d", Cyan}, Chunk{Text: "  from 12"}))
	})
	if want := "\x1b[1mreplace\x1b[0m\x1b[36m /etc/fstab.d\x1b[0m\n  from 12\n"; got != want {
		t.Errorf("got %q", got)
	}
}
