package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"smartconfig/analyzer/internal/trial"
	"smartconfig/shared/scan"
	"smartconfig/shared/store"
)

type tryCommand struct {
	Words    []string      `arg:"" optional:"" type:"paths-then-command" name:"path" help:"The paths to cover. After --, a command that makes the change."`
	Timeout  time.Duration `placeholder:"D" default:"5m" help:"Revert after D, such as 90s or 10min."`
	From     string        `placeholder:"POINT" help:"Revert to POINT, to cover an edit that is already made."`
	Reboot   bool          `help:"Span one reboot. If that boot fails or nobody commits, revert and reboot."`
	Reload   string        `placeholder:"CMD" xor:"reload" help:"A shell command to run after reverting, in place of the usual reloads."`
	NoReload bool          `xor:"reload" help:"Only put the files back, and restart nothing."`
	Verify   string        `placeholder:"CMD" help:"A shell command that must pass for the change to stay."`
	messageFlag
}

// decodeTryWords reads the paths and then the command. Flags may come between
// the two, and kong has no second list of arguments.
func decodeTryWords(ctx *kong.DecodeContext, words reflect.Value) error {
	dashes := func(t kong.Token) bool { return t.IsEOL() || t.Type == kong.UntypedToken && t.Value == "--" }
	paths := ctx.Scan.PopWhile(func(t kong.Token) bool { return t.IsValue() && !dashes(t) })
	flags := ctx.Scan.PopUntil(dashes)
	ctx.Scan.Pop()
	for _, token := range append(paths, ctx.Scan.PopUntil(kong.Token.IsEOL)...) {
		words.Set(reflect.Append(words, reflect.ValueOf(token.String())))
	}
	for _, token := range slices.Backward(flags) {
		ctx.Scan.PushToken(token)
	}
	return nil
}

func (*tryCommand) Help() string {
	return `Notes the present state. Unless "sc commit" comes first, whatever then changes is put back by "sc abort", a failed command or --verify, the deadline (5 minutes by default) or the next boot. The services, firewall and network that use those files are then reloaded. Without paths it covers the scope, less package runs and users' ~/.ssh.

Examples:

	sc try /etc/ssh
	sc try -- ufw default deny
	sc try --reboot --from 10m /etc/fstab`
}

func (c *tryCommand) Run(s *session) error {
	paths, command, err := c.split(s)
	if err != nil {
		return err
	}
	spec, err := c.spec(s, paths)
	if err != nil {
		return err
	}
	keeper := s.trials()
	t, gaps, err := keeper.Arm(spec)
	if err != nil {
		return err
	}
	s.printArmed(t, gaps)
	s.printReloads(t, c.Reload, c.NoReload)
	if len(command) > 0 {
		if t, err = s.tryCommand(keeper, t, command); err != nil {
			return err
		}
	}
	if len(command) > 0 || c.From != "" { // the change is made
		if t, err = keeper.Verify(t.ID); err != nil {
			return s.abortedBy(t, err)
		}
	}
	s.printHowToEnd(t)
	return nil
}

// split parts the paths from the command, which kong has run together.
func (c *tryCommand) split(s *session) (paths, command []string, err error) {
	if c.Timeout <= 0 {
		return nil, nil, s.usage("--timeout must be above zero")
	}
	for i, arg := range s.args {
		if arg != "--" {
			continue
		}
		if command = s.args[i+1:]; len(command) == 0 {
			return nil, nil, s.usage("name the command to run after --")
		}
		err = findProgram(command[0])
		break
	}
	return c.Words[:max(len(c.Words)-len(command), 0)], command, err
}

func (c *tryCommand) spec(s *session, paths []string) (spec trial.Spec, err error) {
	dir, _ := os.Getwd() // without one, the commands are run in another
	spec = trial.Spec{
		Timeout: c.Timeout, Reboot: c.Reboot, Note: c.Message, NoReload: c.NoReload,
		Commands: trial.Commands{Reload: store.Text(c.Reload), Verify: store.Text(c.Verify), Dir: store.Text(dir)},
	}
	writer, err := s.write(true)
	if err != nil {
		return spec, err
	}
	defer writer.Close()
	if c.From != "" {
		// It is resolved first, so that an edit which is not recorded yet comes after it.
		if spec.From, err = s.point(&writer.View, c.From); err != nil {
			return spec, err
		}
	} else if writer.Last() == 0 {
		_, err = s.record(writer, scan.Recording{})
	}
	if err == nil {
		spec.Paths, err = s.trialPaths(&writer.View, paths)
	}
	return spec, err
}

// trialPaths turns arguments into the machine's paths.
func (s *session) trialPaths(v *store.View, args []string) (paths []string, err error) {
	_, rules, err := v.Rules()
	if err != nil {
		return nil, err
	}
	for _, arg := range args {
		path, err := s.machinePath(arg)
		if err != nil {
			return nil, err
		}
		path, err = s.withoutLinks(rules, path)
		if err != nil {
			return nil, err
		}
		paths = append(paths, path)
		info, _ := s.machine.Root.Stat(path)
		if head, _ := v.Head(path); info.Exists() || head.ID != 0 {
			continue
		}
		// A bare word is likelier a part of some command than a file to come.
		_, inRoot := rules.RootOf(path)
		likelyFile := inRoot && strings.Contains(arg, "/")
		if !likelyFile && !filepath.IsAbs(arg) {
			return nil, hinted{fmt.Errorf("%s does not exist", path), "a command goes after -- or in a flag's quotes; a new file needs its full path"}
		}
		s.remarkOnMissing(v, path)
	}
	return paths, nil
}

// remarkOnMissing is for a path that does not exist, which may be a slip.
func (s *session) remarkOnMissing(v *store.View, path string) {
	if meant := s.nearestPath(v, path); filepath.Dir(meant) == filepath.Dir(path) {
		s.remark("%s does not exist; if you meant %s, abort and try again", path, meant)
	} else {
		s.remark("%s does not exist; an abort will remove it", path)
	}
}

// tryCommand runs the command that makes the change, and aborts if that fails.
func (s *session) tryCommand(keeper *trial.Keeper, t trial.Trial, words []string) (trial.Trial, error) {
	_ = s.out.Flush() // a write error sticks
	ended, stop := keeper.Ended(t.ID)
	status, err := runUntil(ended, words)
	if stop(); err == nil && status == 0 {
		return s.checkTried(keeper, t)
	}
	aborted, abortErr := keeper.Abort(t.ID, trial.CommandFailed)
	if ended, ok := errors.AsType[*trial.EndedError](abortErr); ok {
		return t, fmt.Errorf("%w while %s ran", ended, words[0])
	} else if abortErr != nil {
		return t, abortErr
	}
	s.printEnded(aborted)
	s.remark("sc: %v", cmp.Or(err, fmt.Errorf("%s exited with %d, so the trial was aborted", words[0], int(status))))
	return t, status
}

func (s *session) checkTried(keeper *trial.Keeper, t trial.Trial) (trial.Trial, error) {
	t, err := keeper.CheckBootable(t.ID)
	return t, s.abortedBy(t, err)
}

// abortedBy prints the abort, if any, that came with an error.
func (s *session) abortedBy(t trial.Trial, err error) error {
	if err != nil && t.State == trial.Aborted {
		s.printEnded(t)
	}
	return err
}
