package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"smartconfig/analyzer/internal/changes"
	"smartconfig/analyzer/internal/history"
	"smartconfig/analyzer/internal/restore"
	"smartconfig/shared/accounts"
	"smartconfig/shared/entry"
	"smartconfig/shared/machine"
	"smartconfig/shared/printable"
	"smartconfig/shared/proc"
	"smartconfig/shared/scope"
	"smartconfig/shared/store"
)

// leasePatience is far longer than any writer holds the lease between batches.
const leasePatience = 15 * time.Second

// session is one run of sc.
type session struct {
	globals
	args []string
	name string // of the command
	out  *output
	now  time.Time

	machine *machine.Machine // nil until open
	names   *accounts.Names  // nil until needed
	quotes  changes.Quotes
	// problems turns a success into exitProblems.
	problems bool
	warned   bool // of a lost pack
	// authorsKnown is set by catchUp.
	authorsKnown bool
}

func newSession(args []string) *session {
	return &session{args: args, out: newOutput(), now: time.Now()}
}

// open opens the machine, once.
func (s *session) open() (err error) {
	if s.machine != nil {
		return nil
	}
	if s.machine, err = machine.Open(s.Root, s.Home); err == nil {
		s.machine.Home.Warn = s.warnOfDamage()
	}
	return err
}

// read opens the store for reading, under the machine's present rules. A
// mistake in those does not stop anyone from looking at history.
func (s *session) read() (*store.View, error) {
	if err := s.open(); err != nil {
		return nil, err
	}
	view, err := s.machine.Home.Read()
	if err != nil {
		return nil, err
	}
	if _, err := s.machine.LoadRules(view); err != nil {
		view.Close()
		return nil, err
	}
	s.warnOfPacks(view)
	return view, nil
}

func (s *session) warnOfPacks(v *store.View) {
	if fault := v.PackFault(); fault != nil && !s.warned {
		s.remark("sc: warning: %v; to see what is lost: %s", fault, s.inline("fsck"))
		s.warned = true
	}
}

// write takes the lease in order to record. That is refused while the scope
// override has a mistake, since the mistake may be in a rule that keeps something out.
func (s *session) write(wholeScope bool) (*store.Writer, error) {
	if err := s.open(); err != nil {
		return nil, err
	}
	if errors.Is(s.machine.Home.Check(), store.ErrNoStore) {
		if err := s.checkNewMachine(wholeScope); err != nil {
			return nil, err
		}
	}
	s.settleTrial()
	s.catchUp()
	writer, err := s.engine().Lease(false)
	if err != nil {
		return nil, err
	}
	if mistake, err := s.machine.LoadRules(&writer.View); mistake != nil || err != nil {
		writer.Close()
		return nil, errors.Join(mistake, err)
	}
	s.warnOfPacks(&writer.View)
	return writer, nil
}

// rules returns the scope that the machine's files ask for, or their mistake. The view is nil if there is no store.
func (s *session) rules(v *store.View) (rules *scope.Scope, err error) {
	var last store.Rules
	if v != nil {
		if last, _, err = v.Rules(); err != nil {
			return nil, err
		}
	}
	asked, mistake := s.machine.Rules(last)
	if mistake != nil {
		return nil, mistake
	}
	return asked.Compile()
}

// checkNewMachine keeps a store from being made where --root has missed the machine.
func (s *session) checkNewMachine(wholeScope bool) error {
	rules, err := s.rules(nil)
	if err != nil || !wholeScope {
		return err
	}
	for _, root := range rules.Roots() {
		if info, _ := s.machine.Root.Stat(root.Path); info.Exists() {
			return nil
		}
	}
	return hinted{fmt.Errorf("%s has no /etc, nor anything else to record", s.machine.Root.HostPath("/")), "give --root the directory that holds etc"}
}

// engine returns the restore engine of the machine, which must be open.
func (s *session) engine() *restore.Engine {
	return &restore.Engine{Machine: s.machine, By: s.author, Patience: leasePatience, Recovered: s.reportRecovery}
}

// author is whoever runs this sc: the login user, even behind sudo.
func (s *session) author() entry.Author {
	uid := uint64(os.Getuid())
	text, _ := os.ReadFile("/proc/self/loginuid") // without /proc, nobody has logged in
	if login := proc.ParseLogin(string(text)); login.Known {
		uid = uint64(login.UID)
	}
	if s.machine.Root.Live() || uid == 0 {
		return entry.Author{User: s.accounts().User(uint32(uid)), Program: "sc"}
	}
	return entry.Author{User: strconv.FormatUint(uid, 10), Program: "sc"} // not one of that machine's users
}

func (s *session) accounts() *accounts.Names {
	if s.names == nil {
		s.names = s.machine.Names()
	}
	return s.names
}

// owner returns a state's owner as chown takes it.
func (s *session) owner(m entry.Metadata) string {
	return printable.Line(s.accounts().User(m.UID) + ":" + s.accounts().Group(m.GID))
}

// point resolves an --at, and says which entry it chose unless it was given one.
func (s *session) point(v *store.View, text string) (entry.ID, error) {
	point, err := history.Resolve(v, text, history.At, s.now)
	if _, isID := history.ParseID(strings.TrimSpace(text)); err != nil || isID {
		return point, err
	}
	if e, err := v.Entry(point); err == nil {
		s.remark("%s is just after entry %v, of %s", text, e.ID, localTime(e.Time))
	}
	return point, nil
}

// remark writes a line to stderr.
func (s *session) remark(format string, args ...any) {
	parts := strings.Split(fmt.Sprintf(format, args...), tie)
	for i, part := range parts {
		parts[i] = printable.Line(part)
	}
	s.out.remark(strings.Join(parts, tie))
}

// command returns an sc command line for the same machine and store.
func (s *session) command(words ...string) string {
	line := []string{"sc"}
	if s.Root != "/" && s.Root != "" {
		line = append(line, "--root", s.Root)
	}
	if usual := len(line) == 1 && s.Home == machine.DefaultHome && os.Getenv("SC_HOME") == ""; s.Home != "" && !usual {
		line = append(line, "--home", s.Home)
	}
	return printable.Command(append(line, words...)...)
}

// again returns the present command line with some flags added.
func (s *session) again(flags ...string) string {
	end := slices.Index(s.args, "--")
	if end < 0 {
		end = len(s.args)
	}
	return printable.Command(slices.Concat([]string{"sc"}, s.args[:end], flags, s.args[end:])...)
}

func localTime(t time.Time) string { return t.Local().Format(time.DateTime) }

// count returns a number with its noun, such as "1 path" or "3 paths".
func count(n int, noun string) string {
	if stem, ok := strings.CutSuffix(noun, "y"); ok && n != 1 {
		noun = stem + "ies"
	} else if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
