package rules

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode"
)

// keywords is indexed by Verb.
var keywords = [...]string{"root", "include", "exclude", "digest", "tier", "local", "pinned"}

func (v Verb) String() string { return keywords[v] }

// lines yields each line with its number, whichever of LF, CRLF and CR ends it.
func lines(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for number := 1; text != ""; number++ {
			end := strings.IndexAny(text, "\r\n")
			if end < 0 {
				yield(number, text)
				return
			}
			if !yield(number, text[:end]) {
				return
			}
			if strings.HasPrefix(text[end:], "\r\n") {
				end++
			}
			text = text[end+1:]
		}
	}
}

// trim drops a byte order mark and the space around a line, but not a last space that is escaped.
func trim(line string) string {
	line = strings.TrimLeftFunc(strings.TrimPrefix(line, "\uFEFF"), unicode.IsSpace)
	trimmed := strings.TrimRightFunc(line, unicode.IsSpace)
	backslashes := len(trimmed) - len(strings.TrimRight(trimmed, `\`))
	if backslashes%2 == 1 && strings.HasPrefix(line[len(trimmed):], " ") {
		return line[:len(trimmed)+1]
	}
	return trimmed
}

// parse splits a trimmed line into its rule and its operand, the glob or directory.
func parse(line string) (rule Rule, operand string, err error) {
	keyword, operand := cutWord(line)
	verb := slices.Index(keywords[:], strings.ToLower(keyword))
	if verb < 0 {
		return Rule{}, "", fmt.Errorf("unknown keyword %s; a rule starts with one of %s",
			quote(keyword), strings.Join(keywords[:], ", "))
	}
	rule = Rule{Verb: Verb(verb), Text: line}

	if rule.Verb == Tier {
		var number string
		number, operand = cutWord(operand)
		if len(number) != 1 || number[0] < '1' || number[0] > '4' {
			return Rule{}, "", fmt.Errorf("tier needs a number from 1 to 4, not %s", quote(number))
		}
		rule.Tier = number[0] - '0'
	}
	if operand == "" || operand[0] == '#' {
		return Rule{}, "", fmt.Errorf("%s needs a path", rule.Verb)
	}
	return rule, operand, checkOperand(operand)
}

func cutWord(text string) (word, rest string) {
	end := strings.IndexFunc(text, unicode.IsSpace)
	if end < 0 {
		return text, ""
	}
	return text[:end], strings.TrimLeftFunc(text[end:], unicode.IsSpace)
}

// checkOperand refuses habits from other languages. An operand runs to the end of its line so that
// paths may hold spaces, and each of these would otherwise make a rule that silently matches nothing.
func checkOperand(operand string) error {
	if operand[0] == '"' || operand[0] == '\'' {
		return errors.New("paths are written without quotes, even if they have spaces")
	}
	escaped, afterSpace := false, false
	for i, c := range operand {
		rest := operand[i:]
		startsPath := c == '/' || strings.HasPrefix(rest, "~/")
		switch {
		case afterSpace && c == '#':
			return fmt.Errorf(`the comment %s needs a line of its own; write \# if it is part of the name`, quote(rest))
		case afterSpace && startsPath:
			return fmt.Errorf("the second path %s needs a rule of its own; put a backslash before a space that ends a name", quote(rest))
		}
		afterSpace = !escaped && unicode.IsSpace(c)
		escaped = !escaped && c == '\\'
	}
	return nil
}
