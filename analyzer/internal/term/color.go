package term

import "os"

// Color is the parameter of an SGR escape sequence. The zero Color paints nothing.
type Color string

// These read well on a bare Linux console, which has no faint text.
const (
	Bold       Color = "1"
	Red        Color = "31"
	Green      Color = "32"
	Yellow     Color = "33"
	Cyan       Color = "36"
	BoldRed    Color = Bold + ";" + Red
	BoldGreen  Color = Bold + ";" + Green
	BoldYellow Color = Bold + ";" + Yellow
)

// ColorMode says when to use colour.
type ColorMode string

// The values of --color.
const (
	Auto   ColorMode = "auto"
	Always ColorMode = "always"
	Never  ColorMode = "never"
)

func (m ColorMode) appliesTo(terminal bool) bool {
	if m != Auto {
		return m == Always
	}
	return terminal && os.Getenv("NO_COLOR") == "" && !isDumb()
}

func isDumb() bool { return os.Getenv("TERM") == "dumb" }

// IsColored reports whether Paint does anything.
func (o *Output) IsColored() bool { return o.colored }

// Paint returns text in a colour, if the output has colours.
func (o *Output) Paint(c Color, text string) string {
	if !o.colored || c == "" || text == "" {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
}
