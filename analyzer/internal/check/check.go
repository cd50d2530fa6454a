// Package check finds configuration that would keep a machine from booting, or
// its administrators from getting in.
//
// The built-in checks read only through package view and run nothing, so they
// work the same from rescue media, and on a state that exists only as an
// Overlay. They aim at lockouts and common slips, not at all that each program
// would reject. What they cannot judge is Unchecked: never fine, and never a
// Blocker. No message quotes a secret.
//
// Each check is a function of a pass, listed in builtIns, and its files share a
// prefix such as fstab or ssh. What they all use is in pass.go, presence.go,
// disks.go, text.go and words.go. A language with a grammar of its own has a subpackage
// that parses it and does no I/O.
package check

import (
	"os"
	"slices"
	"sync"

	"smartconfig/analyzer/internal/check/block"
	"smartconfig/analyzer/internal/check/view"
	"smartconfig/shared/parallel"
	"smartconfig/shared/sysroot"
)

type (
	// Overlay supposes some paths to be otherwise than on the disk.
	Overlay = view.Overlay
	// File is a state with its content. The zero File is an absent path.
	File = view.File
)

// builtIn is one check.
type builtIn struct {
	name string
	run  func(*pass)
}

// builtIns lists the slowest checks first, so that the cores finish together.
func builtIns() []builtIn {
	return []builtIn{
		{"permissions", checkPermissions},
		{"units", checkUnits},
		{"pam", checkPAM},
		{"boot-loader", checkBootLoaders},
		{"boot-target", checkBootTarget},
		{"grub-defaults", checkGRUBDefaults},
		{"profiles", checkProfiles},
		{"netplan", checkNetplan},
		{"firewall", checkFirewall},
		{"sshd", checkSSH},
		{"sudoers", checkSudoers},
		{"accounts", checkAccounts},
		{"nsswitch", checkNsswitch},
		{"login", checkLogin},
		{"fstab", checkFstab},
		{"crypttab", checkCrypttab},
		{"smartconfig", checkOwnFiles},
	}
}

// Checker checks one machine. It reads each path once and then remembers it, so
// further runs are cheap and comparable; to see later changes, make a new one.
// It needs no closing, and is safe for concurrent use.
type Checker struct {
	root *sysroot.Root
	disk *view.Disk
	live bool // the machine is the running one
	// attached surveys the host's disks at most once.
	attached func() *block.Inventory
	// owner stands for root in a tree that an ordinary user made and checks.
	owner uint32
}

// New returns a checker for the machine under root, which must stay open.
func New(root *sysroot.Root) *Checker {
	return NewWithDisks(root, func() *block.Inventory { return block.Survey("/") })
}

// NewWithDisks is New with another source for the host's disks. A nil inventory
// means that there is no view of them.
func NewWithDisks(root *sysroot.Root, survey func() *block.Inventory) *Checker {
	c := &Checker{root: root, disk: view.NewDisk(root), live: root.Live(), attached: sync.OnceValue(survey)}
	if top, err := root.Stat("/"); err == nil && !root.Live() && int(top.UID) == os.Geteuid() {
		c.owner = top.UID
	}
	return c
}

// Run runs every built-in check on the disk with overlay, which may be nil, laid over it.
func (c *Checker) Run(overlay Overlay) *Report { return c.run(builtIns(), overlay) }

// Blockers returns those that Run would find, without its walk over all of /etc.
func (c *Checker) Blockers(overlay Overlay) Findings { return c.blockers(builtIns(), overlay) }

// Lockouts returns those of the Blockers that leave the boot alone, and keep people out after it.
func (c *Checker) Lockouts() Findings {
	const ofBoot words = " units boot-loader boot-target grub-defaults fstab crypttab "
	return c.blockers(slices.DeleteFunc(builtIns(), func(check builtIn) bool { return ofBoot.has(check.name) }), nil)
}

func (c *Checker) blockers(checks []builtIn, overlay Overlay) Findings {
	for i := range checks {
		if checks[i].name == "permissions" {
			checks[i].run = checkEtcIsOpen
		}
	}
	return c.run(checks, overlay).Findings.AtLeast(Blocker)
}

func (c *Checker) run(checks []builtIn, overlay Overlay) *Report {
	layer := c.disk.With(overlay)
	known := new(facts)
	passes := make([]*pass, len(checks))
	for i, check := range checks {
		passes[i] = &pass{checker: c, facts: known, builtIn: check, View: layer.View()}
	}
	_ = parallel.Each(passes, func(p **pass) error { // a check reports its failures as findings
		(*p).perform()
		return nil
	})

	report := &Report{overlay: overlay}
	for _, p := range passes {
		report.Findings = append(report.Findings, p.findings...)
		report.submissions = append(report.submissions, p.submissions...)
		report.traces = append(report.traces, p.trace)
	}
	report.Findings = settle(report.Findings)
	return report
}
