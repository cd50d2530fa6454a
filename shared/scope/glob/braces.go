package glob

import (
	"errors"
	"fmt"
)

const (
	// MaxLength is the longest glob in bytes: that of the longest path Linux accepts.
	MaxLength = 4096
	// MaxAlternatives is the most globs that the braces of one may stand for.
	MaxAlternatives = 1024
)

// Expand returns the brace-free globs that text stands for, in the order a shell gives them.
func Expand(text string) ([]string, error) {
	if len(text) > MaxLength {
		return nil, fmt.Errorf("it is longer than %d bytes", MaxLength)
	}
	expanded := []string{""}
	var parts []string // of the open group
	open := false
	start := 0 // of the text that is in neither expanded nor parts yet
	for i := 0; i < len(text); {
		width, err := termWidth(text[i:])
		if err != nil {
			return nil, err
		}
		switch c := text[i]; {
		case c == '{' && open:
			return nil, errors.New("braces cannot nest")
		case c == '}' && !open:
			return nil, errors.New(`"}" has no "{"`)
		case c == '{':
			expanded = product(expanded, text[start:i])
			open = true
			parts = parts[:0]
			start = i + 1
		case c == ',' && open:
			parts = append(parts, text[start:i])
			start = i + 1
		case c == '}':
			parts = append(parts, text[start:i])
			if len(expanded)*len(parts) > MaxAlternatives {
				return nil, fmt.Errorf("its braces give more than %d alternatives", MaxAlternatives)
			}
			expanded = product(expanded, parts...)
			open = false
			start = i + 1
		}
		i += width
	}
	if open {
		return nil, errors.New(`"{" is never closed`)
	}
	return product(expanded, text[start:]), nil
}

// product returns each head joined to each tail.
func product(heads []string, tails ...string) []string {
	if len(tails) == 1 && tails[0] == "" {
		return heads
	}
	joined := make([]string, 0, len(heads)*len(tails))
	for _, head := range heads {
		for _, tail := range tails {
			joined = append(joined, head+tail)
		}
	}
	return joined
}
