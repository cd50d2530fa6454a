package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"smartconfig/analyzer/internal/reload"
	"smartconfig/analyzer/internal/restore"
	"smartconfig/analyzer/internal/trial"
	"smartconfig/shared/entry"
	"smartconfig/shared/printable"
)

// trialStatusJSON is a trial as scripts see it.
type trialStatusJSON struct {
	ID       trial.ID    `json:"id"`
	State    trial.State `json:"state"`
	Kind     string      `json:"kind,omitempty"`
	Message  string      `json:"message,omitempty"`
	Paths    []string    `json:"paths,omitempty"`
	Point    entry.ID    `json:"point"`
	By       string      `json:"by"`
	Began    string      `json:"began"`
	Deadline string      `json:"deadline,omitempty"`
	Reboot   bool        `json:"reboot,omitempty"`
	Reloads  []string    `json:"reloads,omitempty"`
	// Unrevertable is known only when it is armed.
	Unrevertable []stepJSON `json:"unrevertable,omitempty"`

	Ended     string        `json:"ended,omitempty"`
	EndedBy   string        `json:"ended_by,omitempty"`
	Cause     trial.Cause   `json:"cause,omitempty"`
	Changed   int           `json:"changed,omitempty"`
	Sets      []string      `json:"sets,omitempty"`
	Kept      []stepJSON    `json:"kept,omitempty"`
	Left      []stepJSON    `json:"left,omitempty"`
	Displaced []stepJSON    `json:"displaced,omitempty"`
	Ran       []reload.Done `json:"ran,omitempty"`
	Effects   []string      `json:"effects,omitempty"`
	Reload    trial.Result  `json:"reload,omitzero"`
	Verify    trial.Result  `json:"verify,omitzero"`
	Rebooted  bool          `json:"rebooted,omitempty"`
}

func newTrialJSON(t trial.Trial) trialStatusJSON {
	j := trialStatusJSON{
		ID: t.ID, State: t.State, Kind: t.Kind, Message: string(t.Note), Paths: t.Paths, Point: t.Point, By: string(t.By), Began: jsonTime(t.Began), Reboot: t.Reboot,
		EndedBy: string(t.End.By), Cause: t.End.Cause, Changed: t.End.Paths, Kept: newGapsJSON("kept", t.End.Kept), Left: newGapsJSON("left", t.End.Left),
		Displaced: newGapsJSON("displaced", t.End.Displaced), Reloads: t.Reloads, Ran: t.End.Ran, Effects: t.End.Effects, Reload: t.End.Reload, Verify: t.End.Verify, Rebooted: t.End.Rebooted,
	}
	if !t.Deadline.IsZero() {
		j.Deadline = jsonTime(t.Deadline)
	}
	if !t.End.Time.IsZero() {
		j.Ended = jsonTime(t.End.Time)
	}
	for _, set := range t.End.Sets {
		j.Sets = append(j.Sets, set.String())
	}
	return j
}

func newGapsJSON(action string, gaps []trial.Gap) (all []stepJSON) {
	for _, left := range asLeftovers(gaps) {
		all = append(all, stepJSON{pathJSON: newPathJSON(left.Path), Action: action, Reason: left.Reason, Detail: left.Detail})
	}
	return all
}

func asLeftovers(gaps []trial.Gap) []restore.Leftover {
	leftovers := make([]restore.Leftover, len(gaps))
	for i, gap := range gaps {
		leftovers[i] = restore.Leftover{Path: string(gap.Path), Reason: gap.Reason, Detail: string(gap.Detail)}
	}
	return leftovers
}

func asDisplaced(gaps []trial.Gap) (displaced []restore.Displaced) {
	for _, gap := range gaps {
		displaced = append(displaced, restore.Displaced{Path: string(gap.Path), To: string(gap.Detail)})
	}
	return displaced
}

func (s *session) printArmed(t trial.Trial, gaps []trial.Gap) {
	if s.machine.Root.Live() && !trial.CoversBoot() {
		s.remark("sc: warning: no systemd unit sees to trials here: after a reboot, this one waits for %s", s.inline("recover"))
	}
	if s.JSON {
		j := newTrialJSON(t)
		j.Unrevertable = newGapsJSON("left", gaps)
		printJSON(s.out, j)
		return
	}
	s.out.say("trial %s covers %s", t.ID, describeCover(t))
	for _, text := range s.leftoverLines("cannot be reverted", asLeftovers(gaps)) {
		if !strings.HasPrefix(text, "  run: ") { // nothing is lost yet, so nothing has to be remade
			s.out.say("%s", text)
		}
	}
	if t.Reboot {
		s.out.say("it spans one reboot, unless the boot loader's files or crypttab change")
	}
}

// printReloads says what an abort will do besides putting files back.
func (s *session) printReloads(t trial.Trial, command string, none bool) {
	switch {
	case s.JSON || !s.machine.Root.Live():
	case command != "":
		s.out.line("an abort runs the --reload command, and reloads nothing else")
	case none:
		s.out.line("an abort puts files back, and restarts nothing")
	case len(t.Reloads) == 0:
		s.out.say("an abort reloads nothing, as nothing that runs is known to use those files")
	default:
		s.out.say("an abort reloads, if their files changed: %s", printable.Line(strings.Join(t.Reloads, ", ")))
	}
}

func (s *session) printHowToEnd(t trial.Trial) {
	if s.JSON {
		return
	}
	left := roughly(time.Until(t.Deadline))
	if t.Reboot {
		s.out.line("reboot by %s (in %s), and commit once it is up, or it reverts", clockTime(t.Deadline), left)
	} else {
		s.out.line("it reverts at %s (in %s), or at the next boot", clockTime(t.Deadline), left)
	}
	s.out.line("to keep the changes: %s", s.command("commit"))
	s.out.line("to revert them now:  %s", s.command("abort"))
}

func describeCover(t trial.Trial) string {
	const named = 3
	switch {
	case t.Named == 0:
		return "the scope, less package runs and users' ~/.ssh"
	case len(t.Paths) == 0:
		return count(t.Named, "path")
	case len(t.Paths) > named:
		return printable.Line(fmt.Sprintf("%s and %d more", strings.Join(t.Paths[:named], ", "), len(t.Paths)-named))
	}
	return printable.Line(strings.Join(t.Paths, ", "))
}

// clockTime leaves out today's date.
func clockTime(t time.Time) string {
	return strings.TrimPrefix(localTime(t), time.Now().Format(time.DateOnly)+" ")
}

// roughly returns a duration such as "5m" or "4m30s".
func roughly(d time.Duration) string {
	text := max(d, 0).Round(time.Second).String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}

func (s *session) printEnded(t trial.Trial) {
	if s.problems = s.problems || t.End.Troubled(); s.JSON {
		printJSON(s.out, newTrialJSON(t))
		return
	}
	for _, line := range s.endedLines(t) {
		s.out.say("%s", line)
	}
}

func (s *session) endedLines(t trial.Trial) []string {
	if t.State == trial.Committed {
		kept := fmt.Sprintf("committed trial %s: kept the changes to %s", t.ID, count(t.End.Paths, "path"))
		return append([]string{kept}, s.leftoverLines("left", asLeftovers(t.End.Left))...)
	}
	lines := slices.Concat(
		[]string{fmt.Sprintf("aborted trial %s%s: put back %s", t.ID, describeCause(t), count(t.End.Paths, "path"))},
		s.leftoverLines("kept", asLeftovers(t.End.Kept)), s.leftoverLines("left", asLeftovers(t.End.Left)),
		s.displacedLines(asDisplaced(t.End.Displaced)),
		describeRan(t.End.Ran), describeResult("reload", t.End.Reload), describeResult("verify", t.End.Verify),
	)
	for _, command := range s.owedEffects(t.End) {
		lines = append(lines, tied("to take effect: "+command))
	}
	if t.End.Rebooted {
		lines = append(lines, "one reboot puts that into effect")
	} else if t.Booted && t.End.Paths > 0 {
		lines = append(lines, "this boot has read the abandoned files; to be rid of them: reboot")
	}
	if len(t.End.Sets) > 0 {
		lines = append(lines, "to bring its changes back: "+tied(s.redoCommand(t)))
	}
	return lines
}

// owedEffects returns the commands that make an abort take effect, unless its reload has.
func (s *session) owedEffects(end trial.End) (commands []string) {
	if end.Reload.Ran && end.Reload.Failure == "" {
		return nil
	}
	for _, effect := range end.Effects {
		commands = append(commands, s.onMachine(printable.Line(effect)))
	}
	return commands
}

// redoCommand undoes an abort's sets, the last one first.
func (s *session) redoCommand(t trial.Trial) string {
	var commands []string
	for _, set := range slices.Backward(t.End.Sets) {
		commands = append(commands, s.command("undo", set.String()))
	}
	return strings.Join(commands, " && ")
}

// withCauseOfEnd says why a trial had ended, if that is what err is about.
func withCauseOfEnd(err error) error {
	if ended, ok := errors.AsType[*trial.EndedError](err); ok {
		return fmt.Errorf("%w%s", err, describeCause(ended.Trial))
	}
	return err
}

func describeCause(t trial.Trial) string {
	return map[trial.Cause]string{
		trial.CommandFailed: ", as its command failed",
		trial.VerifyFailed:  ", as its verify command failed",
		trial.TimedOut:      " at its deadline",
		trial.Restarted:     " at the next boot",
		trial.BootFailed:    ", as its boot failed",
		trial.Unbootable:    ", as it could not have been reverted after a reboot",
	}[t.End.Cause]
}

func describeRan(ran []reload.Done) (lines []string) {
	for _, done := range ran {
		if done.Failure == "" {
			lines = append(lines, "ran: "+printable.Line(done.Command))
		} else {
			lines = append(lines, "failed: "+printable.Line(done.Command+": "+done.Failure))
		}
	}
	return lines
}

func describeResult(name string, result trial.Result) []string {
	switch {
	case result.Failure != "" && !result.Ran:
		return []string{fmt.Sprintf("the %s command was not run: %s", name, printable.Line(result.Failure))}
	case result.Failure != "":
		return []string{fmt.Sprintf("the %s command failed after that: %s", name, printable.Line(result.Failure))}
	case result.Ran:
		return []string{"ran the " + name + " command, which succeeded"}
	}
	return nil
}
