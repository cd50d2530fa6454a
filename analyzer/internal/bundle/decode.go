package bundle

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"smartconfig/shared/accounts"
	"smartconfig/shared/entry"
)

var errMuchText = fmt.Errorf("its paths and attributes are over the limit of %s", byteSize(maxText))

// spool keeps content that has been verified.
type spool interface {
	io.Writer
	io.ReaderAt
}

// decoder reads the body of an export file.
type decoder struct {
	*Bundle
	in      *bufio.Reader
	left    int64 // bytes of the declared size that are yet to be read
	text    int64 // bytes read so far that were not content
	spool   spool
	out     *bufio.Writer // to the spool
	spooled int64
	buffer  []byte
}

// decode reads exactly size bytes, and one more to see that there is none.
func decode(body io.Reader, size int64, spool spool) (*Bundle, error) {
	d := &decoder{
		Bundle: &Bundle{Names: map[accounts.Owner]string{}},
		in:     bufio.NewReaderSize(io.LimitReader(body, size+1), int(min(size+2, maxLine))), left: size,
		spool: spool, out: bufio.NewWriterSize(spool, 256<<10),
	}
	for d.left > 0 {
		if err := d.record(); err != nil {
			return nil, err
		}
	}
	_, err := d.in.ReadByte()
	if err == nil {
		return nil, errLonger
	}
	if !errors.Is(err, io.EOF) {
		return nil, readFailure(err)
	}
	if err := d.out.Flush(); err != nil {
		return nil, fmt.Errorf("unpack into scratch space: %w", err)
	}
	return d.Bundle, d.complete()
}

var errLonger = fmt.Errorf("%w: it unpacks to more than it declares", ErrMalformed)

func readFailure(err error) error {
	switch {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("%w: it unpacks to less than it declares", ErrMalformed)
	case errors.Is(err, bufio.ErrBufferFull):
		return fmt.Errorf("%w: a line is over the limit of %s", ErrMalformed, byteSize(maxLine))
	}
	return fmt.Errorf("%w: it cannot be decompressed: %w", ErrMalformed, err)
}

// line returns a line's word, its quoted string, and the rest.
func (d *decoder) line() (word, quoted, rest string, err error) {
	raw, err := d.in.ReadSlice('\n')
	d.left -= int64(len(raw))
	d.text += int64(len(raw))
	switch {
	case d.left < 0:
		return "", "", "", errLonger
	case err != nil:
		return "", "", "", readFailure(err)
	case d.text > maxText:
		return "", "", "", errMuchText
	}
	word, rest, _ = strings.Cut(string(raw[:len(raw)-1]), " ")
	literal, err := strconv.QuotedPrefix(rest)
	if err != nil || literal[0] != '"' {
		return "", "", "", fmt.Errorf("%w: a line is not a word and a quoted string", ErrMalformed)
	}
	quoted, err = strconv.Unquote(literal)
	// Copies, so that the line is not kept alive.
	return strings.Clone(word), strings.Clone(quoted), strings.TrimPrefix(rest[len(literal):], " "), err
}

func (d *decoder) record() error {
	word, quoted, rest, err := d.line()
	if err != nil {
		return err
	}
	number, notNumber := strconv.ParseUint(rest, 10, 62)
	short := len(quoted) <= maxName
	room := len(d.Unseen)+len(d.Names) < MaxPaths
	mark := Mark(word)
	marksStateless := mark == Secret || mark == Fingerprint
	class := accounts.Class(word)
	namesOwner := class == accounts.User || class == accounts.Group
	switch {
	case mark == Shared, mark == Local:
		return d.item(stateless(quoted, mark), rest)
	case marksStateless && rest == "":
		return d.add(stateless(quoted, mark))
	case namesOwner && short && room && notNumber == nil && number>>32 == 0:
		d.Names[accounts.Owner{Class: class, ID: uint32(number)}] = quoted
	case word == hostWord && short && notNumber == nil:
		d.Host = quoted
		d.Point = entry.ID(number)
	case word == releaseWord && short && rest == "":
		d.Release = quoted
	case word == scopeWord && rest == "":
		d.defaultID, d.override = splitScope(quoted)
	case word == unseenWord && rest == "" && room && checkPath(quoted) == nil:
		d.Unseen = append(d.Unseen, quoted)
	default:
		return fmt.Errorf("%w: a line that starts with %.20q makes no sense", ErrMalformed, word)
	}
	return nil
}

func (d *decoder) item(it Item, fields string) (err error) {
	it.State, err = entry.ParseState(fields)
	if err != nil {
		return fmt.Errorf("%w: %.200q: %w", ErrMalformed, it.Path, err)
	}
	if it.Kind != entry.File {
		return d.add(it)
	}
	spool, at, size := d.spool, d.spooled, it.Size
	it.Content = func() ([]byte, error) {
		content := make([]byte, size)
		if _, err := io.ReadFull(io.NewSectionReader(spool, at, size), content); err != nil {
			return nil, fmt.Errorf("read unpacked content back from scratch space: %w", err)
		}
		return content, nil
	}
	if err := d.add(it); err != nil {
		return err
	}
	d.left -= size + 1
	if d.left < 0 {
		return errLonger
	}
	d.buffer = slices.Grow(d.buffer[:0], int(size)+1)[:size+1]
	if _, err := io.ReadFull(d.in, d.buffer); err != nil {
		return readFailure(err)
	}
	if d.buffer[size] != '\n' || entry.Sum(d.buffer[:size]) != it.Hash {
		return fmt.Errorf("%w: %.200q: its content does not match its hash", ErrMalformed, it.Path)
	}
	d.spooled += size
	if _, err := d.out.Write(d.buffer[:size]); err != nil {
		return fmt.Errorf("unpack into scratch space: %w", err)
	}
	return nil
}
