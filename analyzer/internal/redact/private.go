package redact

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// Private is Mask for a file that other users may not read. Any word of it could
// be a secret, so it keeps only the names of settings, headings, brackets and
// comment marks.
func Private(path string, content []byte) (masked []byte, found bool) {
	// What continues a recognised secret on later lines must not pass for names.
	masked, _ = Mask(path, content)
	masked = Values(path, masked)
	return masked, !bytes.Equal(masked, content)
}

// Values turns the result of Mask into that of Private.
func Values(path string, content []byte) []byte {
	prefixOf := outlineOf(path)
	out := output{text: string(content)}
	isText := utf8.Valid(content) && !strings.Contains(out.text, "\x00")
	offset := 0
	for line := range strings.Lines(out.text) {
		text := strings.TrimRight(line, " \t\r\n")
		kept := 0
		if isText {
			kept = prefixOf(text)
		}
		out.hide(offset+kept, offset+len(text))
		offset += len(line)
	}
	if !out.found() {
		return content
	}
	return out.result()
}

// keptPrefix returns how much of a private file's line may be shown.
func keptPrefix(line string) int {
	const brackets = "{}[](),; \t"
	first, comment := skipLeader(line)
	text := line[first:]
	if strings.Trim(text, brackets) == "" || text == "---" || text == "<?php" || isHeadingOrTag(text) {
		return len(line)
	}
	n := settingPrefix(text)
	if n > 0 && strings.Trim(text[n:], brackets) == "" {
		return len(line)
	}
	if n == 0 && comment && !is(at(line, first-1), blank) {
		return span(line, 0, blank) // The mark may be a password's first character.
	}
	return first + n
}

// isHeadingOrTag reports whether a line is only "[name]", "<name>", "</name>" or "name {".
func isHeadingOrTag(text string) bool {
	for _, pair := range [...][2]string{{"[[", "]]"}, {"[", "]"}, {"</", ">"}, {"<", ">"}, {"", " {"}} {
		inner, opens := strings.CutPrefix(text, pair[0])
		inner, closes := strings.CutSuffix(inner, pair[1])
		if opens && closes {
			return isSettingName(inner)
		}
	}
	return false
}

// settingPrefix returns the length of the name and separator that text starts
// with, or zero if it does not start with a setting.
func settingPrefix(text string) int {
	start := 0
	for _, opener := range [...]string{"export ", "{", "<", "$", `"`, "'"} {
		if strings.HasPrefix(text[start:], opener) {
			start += len(opener)
		}
	}
	end := span(text, start, nameByte)
	word := text[start:end]
	if !isSettingName(word) {
		return 0
	}
	if start > 0 && is(text[start-1], quote) && at(text, end) == text[start-1] {
		end++
	}
	next := span(text, end, blank)
	rest := text[next:]
	isQuoted := is(text[end-1], quote)
	switch {
	case strings.HasPrefix(rest, "=>"):
		return span(text, next+2, blank)
	case at(rest, 0) == '=':
		isPadding := next == end && strings.Trim(rest, "=") == "" // of base64
		if isPadding && !isCommonName(word) {
			return 0
		}
		return span(text, next+1, blank)
	case rest == ":", hasAnyPrefix(rest, ": ", ":\t"), isQuoted && at(rest, 0) == ':':
		return span(text, next+1, blank)
	case text[0] == '<' && at(rest, 0) == '>' && strings.Contains(rest, "</"):
		return next + 1
	case next > end && isCommonName(word):
		return next
	}
	return 0
}

// isSettingName reports whether a word is spelled as people spell names: words
// that are joined or capitalised, with a digit here and there.
func isSettingName(word string) bool {
	const longest, shortestMeanRun = 64, 3
	if len(word) > longest || !is(at(word, 0), letter) || !all(word, nameByte) {
		return false
	}
	runs := 1
	for i := 1; i < len(word); i++ {
		before, c := word[i-1], word[i]
		switch {
		case is(before, lower) && is(c, upper), is(before, digit) && is(c, letter), is(before, letter) && is(c, digit):
			runs++
		}
	}
	if runs == 1 {
		return true
	}
	return len(word) >= runs*shortestMeanRun && !looksRandom(word)
}

// commonWords are what the names of settings are usually made of.
const commonWords = " access account acl address admin allow append auth backend base bind ca cache cert certificate check client " +
	"command config connect connection connections daemon data database db debug default deny dev dir directory disable dns domain " +
	"driver enable enabled error file filter format from group host hostname http id include index interface interval ip key level " +
	"limit listen local location log logfile loglevel login machine max memory method min mode module name network option options " +
	"path peer pid pidfile policy pool port protected proto protocol proxy remote retry root route save server service set size " +
	"socket ssl starttls suffix tcp timeout tls type udp uri url use user username verify version "

// isCommonName reports whether a word is a setting's name even without an equals
// sign after it. Any other first word of a line could be an account or a secret.
func isCommonName(word string) bool {
	if classify(word) == secretName && !contains(word, digit) {
		return true
	}
	for part := range strings.FieldsFuncSeq(word, func(c rune) bool { return is(byte(c), joiner) }) {
		if !strings.Contains(commonWords, " "+strings.ToLower(part)+" ") {
			return false
		}
	}
	return true
}
