package rules

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"smartconfig/shared/scope/glob"
)

// MaxRoots is the most roots that one file may name.
const MaxRoots = 1000

func (s *Set) addRoot(text string) error {
	if !strings.HasPrefix(text, "/") {
		return fmt.Errorf("root %s is not an absolute path", quote(text))
	}
	g, err := glob.Compile(text)
	if err != nil {
		return fmt.Errorf("bad root %s: %w", quote(text), err)
	}
	dir, isLiteral := g.Literal()
	switch {
	case !isLiteral:
		return fmt.Errorf("root %s has a wildcard; name each directory, or put a backslash before it", quote(text))
	case dir != path.Clean(dir):
		return fmt.Errorf("bad root %s: write the path in full", quote(text))
	case dir == "/":
		return errors.New(`root "/" would record the whole machine; name the directories that hold configuration`)
	case isKernelTree(dir):
		return fmt.Errorf("root %s is made up by the kernel, and its changes cannot be watched", quote(text))
	case len(s.Roots) == MaxRoots:
		return fmt.Errorf("there are more than %d roots", MaxRoots)
	}
	s.Roots = append(s.Roots, dir)
	return nil
}

func isKernelTree(dir string) bool {
	top, _, _ := strings.Cut(dir[1:], "/")
	if top == "dev" {
		return !strings.HasPrefix(dir, "/dev/shm/")
	}
	return top == "proc" || top == "sys"
}

// checkIncludes refuses an include that can have no effect, since its author believes that
// something is being recorded. Any glob that names a .ssh passes: were the verdict to depend on
// who can log in, removing an account could break a file that nobody had touched.
func (s *Set) checkIncludes(inherited []string) error {
	for _, p := range s.Admission.Absolute.Patterns {
		rule := s.Rules[p.Rule]
		if rule.Verb != Include || slices.Contains(p.Glob, loginDir) ||
			slices.ContainsFunc(inherited, p.Glob.Reaches) || slices.ContainsFunc(s.Roots, p.Glob.Reaches) {
			continue
		}
		return &LineError{rule.Line, fmt.Sprintf(`include %s is outside every root; add a "root DIR" line for its directory`,
			quote("/"+strings.Join(p.Glob, "/")))}
	}
	return nil
}
