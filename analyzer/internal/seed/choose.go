package seed

import (
	"fmt"
	"slices"
	"strings"

	"smartconfig/analyzer/internal/bundle"
	"smartconfig/analyzer/internal/restore"
	"smartconfig/shared/entry"
	"smartconfig/shared/machine"
	"smartconfig/shared/parallel"
	"smartconfig/shared/scan"
	"smartconfig/shared/scope"
	"smartconfig/shared/secret"
	"smartconfig/shared/sysroot"
)

// The reasons for which a path stays as the target has it, or absent.
var (
	Local       = restore.DeclareReason("seed-local", "belongs to one machine")
	Secret      = restore.DeclareReason("seed-secret", "is private or holds a password or token")
	Fingerprint = restore.DeclareReason("seed-fingerprint", "is fingerprint-only, and is never copied")
	PublicHalf  = restore.DeclareReason("seed-public-half", "goes with a private key")
	OutOfScope  = restore.DeclareReason("seed-out-of-scope", "is outside this machine's scope")
	Excluded    = restore.DeclareReason("seed-excluded", "was excluded")
	Unseen      = restore.DeclareReason("seed-unseen", "was excluded or not recorded on the source")
	OwnSecret   = restore.DeclareReason("seed-own-secret", "holds a secret of this machine's own")
	OwnPrivate  = restore.DeclareReason("seed-own-private", "is private on this machine")
)

// chooser decides what is copied, by the target's rules. What the source says
// can only leave more out.
type chooser struct {
	Options
	source *bundle.Bundle
	rules  *scope.Scope
	cursor *sysroot.Cursor
	// linked are the paths that the target's local ones lead to.
	linked []string
	// otherRelease is set if the two machines run different systems.
	otherRelease bool
	// reasons has, for each item, why it is not copied, or nothing.
	reasons []restore.Reason
}

func (c *chooser) named(path string) bool { return entry.WithinAny(path, c.Include) }

func (c *chooser) choose() error {
	items := c.source.Items
	c.reasons = make([]restore.Reason, len(items))
	var unread []int
	for i := range items {
		c.reasons[i] = c.byPath(&items[i])
		if c.reasons[i] == "" {
			unread = append(unread, i)
		}
	}
	// This also verifies all that may be copied, before any plan is made.
	err := parallel.Each(unread, func(i *int) (err error) {
		c.reasons[*i], err = c.byContent(&items[*i])
		return err
	})
	if err != nil {
		return err
	}
	for i := range items {
		if c.reasons[i] == "" {
			c.reasons[i] = c.byDirectory(items[i].Path)
		}
	}
	return c.checkNamed()
}

func (c *chooser) byPath(it *bundle.Item) restore.Reason {
	switch {
	case it.Mark == bundle.Fingerprint, it.Kind == entry.File && c.rules.Digest(it.Path):
		return Fingerprint
	case entry.WithinAny(it.Path, c.Exclude):
		return Excluded
	case !c.rules.Covers(it.Path, it.Kind == entry.Dir):
		return OutOfScope
	case it.Mark == bundle.Secret:
		return Secret
	case c.named(it.Path) && c.unnamedHalf(it.Path):
		return PublicHalf
	case c.named(it.Path):
		return ""
	case it.Kind == entry.Dir && c.leadsToNamed(it.Path) && !c.isDirectory(it.Path):
		return ""
	case it.Mark == bundle.Local, c.local(it.Path):
		return Local
	case c.unnamedHalf(it.Path):
		return PublicHalf
	}
	return ""
}

// local reports whether a path belongs to one machine, by either machine's rules. So do the
// files that name the release, or a machine seeded by force would claim to run another.
func (c *chooser) local(path string) bool {
	if c.rules.Local(path) || c.source.Rules.Local(path) || entry.WithinAny(path, c.linked) {
		return true
	}
	return c.otherRelease && namesRelease(path)
}

func namesRelease(path string) bool {
	dir, name := entry.Split(path)
	if dir != "/etc" {
		return false
	}
	return strings.HasSuffix(name, "-release") || name == "debian_version"
}

// linkedFromLocal finds where a machine really keeps what a local link stands for.
func linkedFromLocal(m *machine.Machine, rules *scope.Scope) (linked []string) {
	for _, path := range scan.New(m).List(rules, "/etc") {
		if !rules.Local(path) {
			continue
		}
		target, err := m.Root.Resolve(path)
		if err != nil {
			continue
		}
		if !rules.Local(target) && !entry.Within("/etc", target) {
			linked = append(linked, target)
		}
	}
	return linked
}

func (c *chooser) byContent(it *bundle.Item) (restore.Reason, error) {
	content, err := it.Content()
	switch {
	case err != nil:
		return "", err
	case it.Kind == entry.File && secret.Holds(it.Path, uint32(it.Mode), content):
		return Fingerprint, nil
	case !c.named(it.Path) && it.Confidential(content):
		return Secret, nil
	}
	return "", nil
}

// byDirectory leaves a path out with its directory, unless the target has one of its own.
func (c *chooser) byDirectory(path string) restore.Reason {
	dir, _ := entry.Split(path)
	if i, ok := c.source.Index(dir); ok && c.reasons[i] != "" && !c.isDirectory(dir) {
		return c.reasons[i]
	}
	return ""
}

func (c *chooser) isDirectory(path string) bool {
	_, info, _ := c.cursor.Stat(path) // the plan finds what cannot be looked at
	return info.Kind == entry.Dir
}

func (c *chooser) leadsToNamed(dir string) bool {
	return slices.ContainsFunc(c.Include, func(path string) bool { return entry.Within(path, dir) })
}

// keyEndings pairs how the name of a public key or certificate ends with how its private key's does.
var keyEndings = []struct{ public, private string }{
	{".pub", ""}, {"-cert.pub", ""}, {".crt", ".key"}, {".pem", ".key"}, {"cert.pem", "key.pem"},
}

// unnamedHalf reports whether a path is the public key or certificate of a private
// key on either machine. That key stays, and would not match another's, so naming
// the directory that has both is not enough.
func (c *chooser) unnamedHalf(path string) bool {
	if slices.Contains(c.Include, path) {
		return false
	}
	for _, ending := range keyEndings {
		stem, ok := strings.CutSuffix(path, ending.public)
		nameless := strings.HasSuffix(stem, "/") && ending.private == ""
		if ok && !nameless && c.isPrivateKey(stem+ending.private) {
			return true
		}
	}
	return false
}

// isPrivateKey reports whether either machine has a file at a path that it keeps secret.
func (c *chooser) isPrivateKey(path string) bool {
	const othersRead = 0o004
	if it := c.source.Item(path); it != nil && it.Mark == bundle.Fingerprint {
		return true
	}
	_, info, _ := c.cursor.Stat(path)
	if info.Kind != entry.File {
		return false
	}
	return info.Mode&othersRead == 0 || c.rules.Digest(path)
}

// checkNamed refuses to go on without something that was asked for by name.
func (c *chooser) checkNamed() error {
	for _, path := range c.Include {
		if err := CheckName(c.source, c.rules, path); err != nil {
			return err
		}
	}
	for _, path := range c.Exclude {
		// A mistyped exclusion would let through what it was meant to keep out.
		_, info, _ := c.cursor.Stat(path)
		if !info.Exists() && c.source.Item(path) == nil && !slices.Contains(c.source.Unseen, path) {
			return fmt.Errorf("cannot exclude %s: neither machine has such a path", path)
		}
	}
	for i, reason := range c.reasons {
		it := &c.source.Items[i]
		switch {
		case reason == Secret && it.Mark == bundle.Secret && c.named(it.Path):
			return fmt.Errorf("%s %w", it.Path, ErrNotExported)
		case reason != "" && slices.Contains(c.Include, it.Path):
			return fmt.Errorf("cannot include %s: it %s", it.Path, reason)
		}
	}
	return nil
}

// CheckName refuses a path to include that the source cannot give, or that names nothing in particular.
func CheckName(source *bundle.Bundle, rules *scope.Scope, path string) error {
	holdsRoot := slices.ContainsFunc(rules.Roots(), func(r scope.Root) bool { return r.Path != path && entry.Within(r.Path, path) })
	if entry.Within("/etc", path) || holdsRoot {
		return fmt.Errorf("cannot include all of %s: name the files or directories in it", path)
	}
	it := source.Item(path)
	switch {
	case it == nil && entry.WithinAny(path, source.Unseen):
		return fmt.Errorf("cannot include %s: it %s", path, Unseen)
	case it == nil:
		return fmt.Errorf("cannot include %s: the source has no such path", path)
	case it.Mark == bundle.Fingerprint:
		return fmt.Errorf("cannot include %s: it %s", path, Fingerprint)
	}
	return nil
}
