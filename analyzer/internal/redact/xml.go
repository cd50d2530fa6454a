package redact

import "strings"

// scanElement masks the text of an XML element whose opening tag holds set.
func (s *scanner) scanElement(set setting) int {
	const cdata = "<![CDATA["
	tag := s.line[set.end:min(set.end+maxJudged, len(s.line))]
	i := strings.IndexAny(tag, "<>")
	if i < 0 || tag[i] != '>' || at(tag, i-1) == '/' || strings.Contains(tag[:i], "value") {
		return 0
	}
	start := set.end + i + 1
	switch {
	case strings.HasPrefix(s.line[start:], cdata):
		start += len(cdata)
		text, _, _ := strings.Cut(s.line[start:], "]]>")
		s.maskElementText(set, start, start+len(text))
		return start + len(text)
	case start == len(s.line) && set.kind == secretName && !s.comment && set.start == s.first+1:
		s.block = block{kind: elementText}
		return start
	}

	if s.nextTag < start { // remembered, so that a long line is searched once
		text, _, _ := strings.Cut(s.line[start:], "<")
		s.nextTag = start + len(text)
	}
	if !strings.HasPrefix(s.line[s.nextTag:], "</") {
		return 0 // a placeholder in prose, such as <password>
	}
	return s.maskElementText(set, start, s.nextTag)
}

func (s *scanner) maskElementText(set setting, start, end int) int {
	text := strings.TrimSpace(s.line[start:min(start+maxJudged, end)])
	if !s.couldBeSecret(set, value{start: start, text: text, last: true}) {
		return 0
	}
	s.quote, s.valueSecret = 0, 0
	return s.mask(start, end)
}
