package secret

// Key material is a run of base64 or hexadecimal. To tell it from a long word, a path or a row of
// X's, it must have a digit or a capital other than X.

// startsWithMaterial reports whether text opens with at least n characters of key material.
func startsWithMaterial(text []byte, n int) bool {
	// Twice n leaves room for escapes, and keeps a caller that asks at many places linear.
	_, ok := materialRun(text[:min(len(text), 2*n)], n)
	return ok
}

// containsMaterial reports whether text has at least n characters of key material in a row.
func containsMaterial(text []byte, n int) bool {
	for len(text) > 0 {
		width, ok := materialRun(text, n)
		if ok {
			return true
		}
		text = text[max(width, 1):]
	}
	return false
}

// materialRun measures the run of base64 that opens text, and reports whether it is n or more
// characters of key material.
func materialRun(text []byte, n int) (width int, ok bool) {
	count, telling := 0, false
	for ; width < len(text); width++ {
		c := text[width]
		if hasPrefix(text[width:], `\/`) { // some JSON encoders escape slashes
			continue
		}
		if !isBase64(c) {
			break
		}
		count++
		if c != 'X' {
			telling = telling || isDigit(c) || isUpper(c)
		}
	}
	isFieldName := hasPrefix(text[width:], ":")
	return width, telling && count >= n && !isFieldName
}

// skipPunctuation skips what a file may put in front of a line of a key: space, quotes, comment
// signs, and line breaks, escaped or not.
func skipPunctuation(text []byte) []byte {
	for len(text) > 0 && !isAlphanumeric(text[0]) {
		if hasPrefix(text, `\n`) || hasPrefix(text, `\r`) || hasPrefix(text, `\t`) {
			text = text[1:]
		}
		text = text[1:]
	}
	return text
}

func isBase64(c byte) bool {
	return isAlphanumeric(c) || c == '+' || c == '/'
}

func isAlphanumeric(c byte) bool { return isDigit(c) || isUpper(c) || isLower(c) }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
