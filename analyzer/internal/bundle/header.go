package bundle

import (
	"errors"
	"fmt"
	"io"
	"strings"
)

// Format is the version of the export file that this build reads and writes.
const Format = 1

// An export file opens with a zstd skippable frame, which stock zstd passes over:
// its magic number, the length of its text, and the text.
const (
	magic       = "\x5d\x2a\x4d\x18"
	versionLine = "smartconfig export format %d\n"
	sizeLines   = "unpacked %020d\nlength %020d\n"
	headerSize  = 8 + 28 + 30 + 28
)

var errNotExport = errors.New(`it is not a file from "sc export"`)

// header is what admission needs before it reads the rest.
type header struct {
	unpacked int64 // the bytes that the body decompresses to
	length   int64 // of the whole file
}

func (h header) bytes() []byte {
	return fmt.Appendf([]byte(magic+string([]byte{headerSize - 8, 0, 0, 0})), versionLine+sizeLines, Format, h.unpacked, h.length)
}

// readHeader looks at the version before anything that a later one may change.
func readHeader(file io.ReaderAt) (h header, err error) {
	buffer := make([]byte, headerSize)
	n, err := file.ReadAt(buffer, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return header{}, err
	}
	var format int
	start := string(buffer[:n])
	if n == 0 {
		return header{}, errors.New("it is empty")
	}
	if !strings.HasPrefix(start, magic) {
		return header{}, errNotExport
	}
	text := strings.NewReader(start[min(n, 8):])
	_, err = fmt.Fscanf(text, versionLine, &format)
	switch {
	case err == nil && format > Format:
		return header{}, fmt.Errorf("it has format %d, which is newer than this program's format %d", format, Format)
	case n < headerSize:
		return header{}, fmt.Errorf("it is cut short, after %d bytes", n)
	case err != nil:
		return header{}, errNotExport
	}
	_, err = fmt.Fscanf(text, sizeLines, &h.unpacked, &h.length)
	if err != nil || h.unpacked < 0 || h.length < headerSize || string(h.bytes()) != start {
		return header{}, fmt.Errorf("%w: its header is damaged", ErrMalformed)
	}
	return h, nil
}
