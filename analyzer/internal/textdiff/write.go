package textdiff

import "io"

// A Style lets a caller colour, escape or mask what [Write] prints. Each hook
// appends one line of output to dst, without a newline, and returns the result.
// A nil hook prints the plain form, which patch accepts.
type Style struct {
	// Header appends what stands for h.Header().
	Header func(dst []byte, h Hunk) []byte
	// Line appends what stands for the marker l.Op followed by l.Text().
	Line func(dst []byte, l Line) []byte
}

// Write prints hunks in unified format, without the "---" and "+++" labels. It
// buffers its output and stops at the first write error.
func Write(w io.Writer, hunks []Hunk, style Style) error {
	const flushSize = 64 << 10
	if style.Header == nil {
		style.Header = appendHeader
	}
	if style.Line == nil {
		style.Line = appendLine
	}

	var buf []byte
	for _, h := range hunks {
		buf = append(style.Header(buf, h), '\n')
		for line := range h.Lines() {
			if len(buf) >= flushSize {
				if _, err := w.Write(buf); err != nil {
					return err
				}
				buf = buf[:0]
			}
			buf = append(style.Line(buf, line), '\n')
			if len(line.Text()) == len(line.Bytes) {
				buf = append(buf, "\\ No newline at end of file\n"...)
			}
		}
	}
	if len(buf) == 0 {
		return nil
	}
	_, err := w.Write(buf)
	return err
}

func appendLine(dst []byte, l Line) []byte {
	return append(append(dst, byte(l.Op)), l.Text()...)
}
