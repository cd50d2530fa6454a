package secret

import (
	"bytes"
	"iter"
)

// after yields what follows each occurrence of marker in content.
func after(content []byte, marker string) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		_, rest, found := cut(content, marker)
		for found && yield(rest) {
			_, rest, found = cut(rest, marker)
		}
	}
}

func cut(content []byte, marker string) (before, rest []byte, found bool) {
	return bytes.Cut(content, []byte(marker))
}

func contains(content []byte, marker string) bool {
	return bytes.Contains(content, []byte(marker))
}

func hasPrefix(content []byte, prefix string) bool {
	return bytes.HasPrefix(content, []byte(prefix))
}
