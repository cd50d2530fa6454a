package changes

import (
	"bytes"

	"smartconfig/analyzer/internal/redact"
	"smartconfig/analyzer/internal/textdiff"
	"smartconfig/shared/parallel"
)

// mask finds what to hide in the hunks. A line that both versions have is masked
// if either of them masks it.
func (d *Diff) mask(contents [2][]byte, private bool) {
	last := d.hunks[len(d.hunks)-1]
	var before, after [][]byte
	var masking parallel.Group
	masking.Go(func() { before = maskedLines(d.Before.Path, contents[0], last.Old.End(), private) })
	after = maskedLines(d.After.Path, contents[1], last.New.End(), private)
	masking.Wait()
	if before == nil && after == nil {
		return
	}
	d.masks = map[place][]byte{}
	for _, hunk := range d.hunks {
		for line := range hunk.Lines() {
			d.noteMask(line, after, line.New)
			d.noteMask(line, before, line.Old)
		}
		if !private {
			d.maskOtherSide(hunk)
		}
	}
}

// maskedLines returns at least the first n lines, or nil if they hide nothing.
func maskedLines(path string, content []byte, n int, private bool) [][]byte {
	if !private {
		return redact.Head(path, content, n)
	}
	masked, _ := redact.Private(path, content)
	return bytes.SplitN(masked, []byte("\n"), n+1)
}

func (d *Diff) noteMask(line textdiff.Line, masked [][]byte, index int) {
	if masked != nil && index >= 0 && !bytes.Equal(masked[index], line.Text()) {
		d.masks[place{line.Old, line.New}] = masked[index]
	}
}

// maskOtherSide hides a secret in a changed line where only the other version
// makes it recognisable, as when "pasword=" is corrected to "password=".
func (d *Diff) maskOtherSide(hunk textdiff.Hunk) {
	// Shorter values are too often ordinary words, and the bound keeps the time linear.
	const shortest, most = 6, 64
	secrets := map[textdiff.Op][][]byte{}
	for line := range hunk.Lines() {
		secret := hiddenPart(line.Text(), d.shown(line))
		if len(secret) >= shortest && len(secrets[line.Op]) < most {
			secrets[line.Op] = append(secrets[line.Op], secret)
		}
	}
	opposite := map[textdiff.Op][][]byte{textdiff.Added: secrets[textdiff.Removed], textdiff.Removed: secrets[textdiff.Added]}
	for line := range hunk.Lines() {
		for _, secret := range opposite[line.Op] {
			if text := d.shown(line); bytes.Contains(text, secret) {
				d.masks[place{line.Old, line.New}] = bytes.ReplaceAll(text, secret, []byte(redact.Placeholder))
			}
		}
	}
}

// hiddenPart returns what lies between the start of a line's first mask and the end of its last.
func hiddenPart(text, masked []byte) []byte {
	placeholder := []byte(redact.Placeholder)
	start := bytes.Index(masked, placeholder)
	if start < 0 || bytes.Equal(text, masked) {
		return nil
	}
	tail := len(masked) - bytes.LastIndex(masked, placeholder) - len(placeholder)
	if start > len(text)-tail {
		return nil
	}
	return text[start : len(text)-tail]
}
