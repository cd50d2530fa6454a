package grub

import "slices"

// statement is a command, or a compound one named by its first word.
type statement struct {
	line  int
	words []string
	// body is a block in braces, a loop's body, or what follows "then".
	body      []statement
	condition []statement
	otherwise []statement
}

// Mistake is a syntax error. GRUB drops the statement that holds it, and goes on at the next line.
type Mistake struct {
	Line int
	// Entry is set if a menu entry is dropped with it, and Rest if all that follows is.
	Entry, Rest bool
}

// maxNesting is far beyond any real script, and keeps a damaged one from exhausting the stack.
const maxNesting = 64

type parser struct {
	tokens []token
	depth  int
	// opened is the line of the innermost construct that the script ended in.
	opened int
}

func parse(script string) (statements []statement, mistakes []Mistake) {
	p := parser{tokens: lex(script)}
	for p.skipSeparators(); p.peek().text != ""; p.skipSeparators() {
		first := p.peek()
		if s, ok := p.statement(); ok {
			statements = append(statements, s)
			continue
		}
		failed := p.peek()
		for p.peek().text != "\n" && p.peek().text != "" {
			p.next()
		}
		m := Mistake{Line: failed.line, Entry: first.text == "menuentry" || first.text == "submenu", Rest: p.peek().text == ""}
		if failed.text == "" {
			m.Line = p.opened
		}
		mistakes = append(mistakes, m)
	}
	return statements, mistakes
}

func (p *parser) peek() token { return p.tokens[0] }

func (p *parser) next() token {
	t := p.tokens[0]
	if len(p.tokens) > 1 {
		p.tokens = p.tokens[1:]
	}
	return t
}

func (p *parser) take(text string) bool {
	ok := p.peek().text == text
	if ok {
		p.next()
	}
	return ok
}

func (p *parser) skipSeparators() {
	for p.peek().text == "\n" || p.peek().text == ";" {
		p.next()
	}
}

// until reads statements up to one of the closing words, which it leaves.
func (p *parser) until(closers ...string) (statements []statement, ok bool) {
	for p.skipSeparators(); !slices.Contains(closers, p.peek().text); p.skipSeparators() {
		s, ok := p.statement()
		if !ok {
			return nil, false
		}
		statements = append(statements, s)
	}
	return statements, true
}

// through is until for one closing word, which it takes. Something must come before it.
func (p *parser) through(closer string) ([]statement, bool) {
	statements, ok := p.until(closer)
	return statements, ok && len(statements) > 0 && p.take(closer)
}

func (p *parser) statement() (s statement, ok bool) {
	first := p.peek()
	if p.depth >= maxNesting || first.broken {
		return s, false
	}
	p.depth++
	defer func() {
		p.depth--
		if !ok && p.opened == 0 && p.peek().text == "" && first.text != "" {
			p.opened = first.line
		}
	}()
	s = statement{line: first.line, words: []string{first.text}}
	switch first.text {
	case "", "{", "}", "then", "elif", "else", "fi", "do", "done":
		return s, false
	case "if":
		p.next()
		return p.conditional(s)
	case "while", "until", "for":
		p.next()
		s.condition, ok = p.through("do")
		if ok {
			s.body, ok = p.through("done")
		}
		return s, ok
	}
	return p.command(s)
}

func (p *parser) conditional(s statement) (_ statement, ok bool) {
	s.condition, ok = p.through("then")
	if ok {
		s.body, ok = p.until("elif", "else", "fi")
	}
	if !ok || len(s.body) == 0 {
		return s, false
	}
	switch closer := p.next(); closer.text {
	case "elif":
		var rest statement
		rest, ok = p.conditional(statement{line: closer.line, words: s.words})
		s.otherwise = []statement{rest}
	case "else":
		s.otherwise, ok = p.through("fi")
	}
	return s, ok
}

func (p *parser) command(s statement) (_ statement, ok bool) {
	for p.next(); !p.peek().endsCommand() && p.peek().text != "{" && p.peek().text != "}"; {
		if p.peek().broken {
			return s, false
		}
		s.words = append(s.words, p.next().text)
	}
	if s.words[0] == "function" {
		p.skipSeparators()
	}
	if p.take("{") {
		s.body, ok = p.through("}")
		return s, ok
	}
	return s, s.words[0] != "function"
}
