package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/alecthomas/kong"
)

// printHelp keeps a command's help to its own flags, and only names the global ones.
func printHelp(options kong.HelpOptions, ctx *kong.Context) error {
	if ctx.Selected() == nil {
		return kong.DefaultHelpPrinter(options, ctx)
	}
	var names []string
	for _, flag := range ctx.Model.Flags {
		if flag.Hidden = true; flag.Name != "help" && flag.Name != "version" {
			names = append(names, "--"+flag.Name)
		}
	}
	if err := kong.DefaultHelpPrinter(options, ctx); err != nil {
		return err
	}
	_, err := fmt.Fprintf(ctx.Stdout, "\nGlobal flags (see \"sc --help\"): %s\n", strings.Join(names, ", "))
	return err
}

// parseFailure words kong's complaint for a person, and guesses what they meant.
// Kong has one type for all complaints, so bad_input.txtar pins the words matched here.
func (s *session) parseFailure(err error) error {
	if parse, ok := errors.AsType[*kong.ParseError](err); ok && parse.Context != nil && parse.Context.Selected() != nil {
		s.name = parse.Context.Selected().Name
	}
	complaint, _, _ := strings.Cut(err.Error(), ", did you mean")
	word, stray := strings.CutPrefix(complaint, "unexpected argument ")
	wanted, missing := strings.CutPrefix(complaint, `expected "<`)
	switch {
	case stray && s.name == "":
		if ours := commandFor(word); ours != "" {
			return hinted{usageError{fmt.Errorf("unknown command %s", word)}, "sc " + ours}
		}
		return s.usage("unknown command %s%s", word, strings.TrimPrefix(err.Error(), complaint))
	case stray && !strings.HasPrefix(word, "-") && s.followsFlagValue(word):
		return s.usage("%s; a value with spaces needs quotes", complaint)
	case missing:
		wanted, _, _ = strings.Cut(wanted, ">")
		err = usageError{fmt.Errorf("name the %s", strings.Replace(strings.Replace(wanted, "|", ", ", strings.Count(wanted, "|")-1), "|", " or ", 1))}
		if strings.HasPrefix(wanted, "id|") {
			return hinted{err, "sc log  # lists the changes, with their ids"}
		}
	case strings.HasPrefix(complaint, "unknown flag -") && !strings.HasPrefix(complaint, "unknown flag --"): // every letter is near every other
		err = errors.New(complaint)
	}
	return s.usage("%w", err)
}

// commandFor returns our word for what other programs call name, or "".
func commandFor(name string) string {
	return map[string]string{
		"history": "log", "blame": "log", "list": "log", "ls": "log",
		"revert": "undo --help", "rollback": "undo --help", "checkout": "restore --help", "reset": "restore --help",
		"init": "snapshot", "save": "snapshot", "add": "snapshot --help",
		"confirm": "commit", "keep": "commit", "accept": "commit", "cancel": "abort",
		"verify": "fsck", "gc": "prune --dry-run", "version": "--version",
	}[name]
}

func (s *session) followsFlagValue(word string) bool {
	for i := 2; i < len(s.args); i++ {
		if s.args[i] == word && strings.HasPrefix(s.args[i-2], "-") && !strings.HasPrefix(s.args[i-1], "-") {
			return true
		}
	}
	return false
}
