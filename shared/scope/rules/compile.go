package rules

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"smartconfig/shared/scope/glob"
)

// Limits on one file, which bound the memory and time that its rules can cost.
const (
	MaxSize     = 1 << 20 // bytes
	MaxRules    = 10_000
	MaxPatterns = 50_000  // once braces are expanded
	maxExpanded = 4 << 20 // bytes in those patterns
)

// loginDir is the directory of a login home that is a root.
const loginDir = ".ssh"

// Compile compiles a scope file. Its include rules must be able to match under one of its own
// roots, one of inherited, or a ~/.ssh. Every error is a *LineError.
func Compile(text []byte, inherited []string) (*Set, error) {
	if len(text) > MaxSize {
		return nil, tooLarge(text)
	}
	var c compiler
	for number, line := range lines(string(text)) {
		if err := c.addLine(number, trim(line)); err != nil {
			return nil, &LineError{number, err.Error()}
		}
	}
	slices.Sort(c.set.Roots)
	c.set.Roots = slices.Compact(c.set.Roots)
	if err := c.set.checkIncludes(inherited); err != nil {
		return nil, err
	}
	return &c.set, nil
}

// tooLarge blames the line on which text passes MaxSize.
func tooLarge(text []byte) error {
	err := &LineError{Cause: fmt.Sprintf("the file is larger than %d MiB", MaxSize>>20)}
	for number := range lines(string(text[:MaxSize+1])) {
		err.Line = number
	}
	return err
}

type compiler struct {
	set      Set
	patterns int
	expanded int // bytes
}

func (c *compiler) addLine(number int, line string) error {
	if strings.IndexByte(line, 0) >= 0 {
		return errors.New("the file holds a NUL byte; save it as UTF-8 text, not UTF-16")
	}
	if line == "" || line[0] == '#' {
		return nil
	}
	if len(c.set.Rules) == MaxRules {
		return fmt.Errorf("there are more than %d rules", MaxRules)
	}
	rule, operand, err := parse(line)
	if err != nil {
		return err
	}
	rule.Line = number

	alternatives, err := glob.Expand(operand)
	if err != nil {
		return badGlob(operand, err)
	}
	for _, text := range alternatives {
		c.patterns++
		c.expanded += len(text)
		if c.patterns > MaxPatterns || c.expanded > maxExpanded {
			return fmt.Errorf("the rules expand to more than %d globs or %d MiB", MaxPatterns, maxExpanded>>20)
		}
		if rule.Verb == Root {
			err = c.set.addRoot(text)
		} else {
			err = c.set.addPattern(rule.Verb, text)
		}
		if err != nil {
			return err
		}
	}
	c.set.Rules = append(c.set.Rules, rule)
	return nil
}

// addPattern adds a brace-free glob of the rule that is about to be appended to s.Rules.
func (s *Set) addPattern(verb Verb, text string) error {
	belowHome, isLogin := strings.CutPrefix(text, "~/")
	g, err := glob.Compile(belowHome)
	if err != nil {
		return badGlob(text, err)
	}

	index := &s.table(verb).Absolute
	switch {
	case isLogin && len(g) > 0 && g[0] == loginDir:
		index = &s.table(verb).Login
	case strings.HasPrefix(text, "~"):
		return fmt.Errorf(`"~" stands only in ~/.ssh, not in %s; write the home directory in full`, quote(text))
	case !strings.HasPrefix(text, "/") && !strings.HasPrefix(text, "**/"):
		return fmt.Errorf("%s is not absolute; write %s, or %s for any directory",
			quote(text), quote("/etc/"+text), quote("/**/"+text))
	}

	p := Pattern{Rule: int32(len(s.Rules)), Glob: g}
	if strings.HasSuffix(text, "/") {
		if verb == Include || verb == Exclude {
			p.DirOnly = true
		} else {
			p.Glob = g.Beneath()
		}
	}
	index.add(p)
	return nil
}

func (s *Set) table(verb Verb) *Table {
	switch verb {
	case Digest:
		return &s.Digest
	case Tier:
		return &s.Tier
	case Local:
		return &s.Local
	case Pinned:
		return &s.Pinned
	default:
		return &s.Admission
	}
}

func badGlob(text string, cause error) error {
	return fmt.Errorf("bad glob %s: %w", quote(text), cause)
}
