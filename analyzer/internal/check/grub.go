package check

import (
	"path"
	"slices"
	"strings"

	"smartconfig/analyzer/internal/check/grub"
	"smartconfig/shared/entry"
)

// grubScript is a grub.cfg that has been played through.
type grubScript struct {
	*pass
	file string
	menu *grub.Menu
	// stake is that of the default entry.
	stake bootStake
}

// checkBootLoaders looks at GRUB's menu, and at the loader entries that GRUB or systemd-boot reads.
func checkBootLoaders(p *pass) {
	var menus []*grub.Menu
	for _, dir := range [...]string{"/boot/grub", "/boot/grub2"} {
		if route, _ := p.Follow(dir); route.End == dir || len(menus) == 0 {
			if menu := p.checkGRUB(dir); menu != nil {
				menus = append(menus, menu)
			}
		}
	}
	if slices.Contains(p.unmounted(), "/boot") && len(menus) == 0 {
		p.add(Unchecked, at("/boot"), "cannot look at the boot loader's files: /boot is not mounted")
	}
	p.checkLoaderEntries(menus)
}

func (p *pass) checkGRUB(dir string) *grub.Menu {
	g := grubScript{pass: p, file: dir + "/grub.cfg", stake: defaultEntry(dir + "/grubenv")}
	// GRUB's files often stay behind when another loader takes over.
	if p.hasSystemdBoot() {
		g.stake.severity = Warning
	}
	script, state := p.text(g.file)
	if state == missing && (p.exists(dir+"/i386-pc/core.img") || p.exists(dir+"/x86_64-efi/core.efi") || p.exists(dir+"/arm64-efi/core.efi")) {
		p.add(g.stake.severity, at(g.file).lacking(), "is missing: boot stops at GRUB's prompt")
	}
	if state != present {
		return nil
	}
	saved, _ := p.Read(dir + "/grubenv") // GRUB does without it too
	g.menu = grub.Evaluate(g.file, script, grub.ParseEnvironment(saved), func(name string) (file, script string, ok bool) {
		rest, ok := strings.CutPrefix(name, "$prefix/")
		if !ok {
			return "", "", false
		}
		script, state := p.text(path.Join(dir, rest))
		return path.Join(dir, rest), script, state == present
	})
	g.check()
	return g.menu
}

func (g grubScript) check() {
	chosen, named := g.menu.Choice()
	empty := len(g.menu.Entries) == 0 && !g.menu.LoaderEntries && !g.menu.HandsOver
	if g.menu.LoaderEntries {
		chosen, named = nil, true // those come first
	}
	explained := false
	for file, mistakes := range g.menu.Mistakes {
		for _, m := range mistakes {
			if file == g.file && !explained && (empty || chosen != nil && (m.Entry && m.Line < chosen.Line || m.Rest && !named)) {
				explained = true
				g.add(g.stake.severity, atLine(file, m.Line), "syntax error: GRUB loses the entry that it should boot")
			} else if !explained || file != g.file { // the rest follow from that one
				g.add(Warning, atLine(file, m.Line), "syntax error: GRUB skips that part")
			}
		}
	}
	switch {
	case explained:
	case empty:
		g.add(g.stake.severity, at(g.file), "has no menu entry: boot stops at GRUB's prompt")
	case !named:
		g.add(Warning, g.place(&g.menu.DefaultAt).with(g.stake.depends...), "the default names no entry: GRUB boots the first one")
	case chosen == nil && len(g.menu.Entries) > 0 && !g.menu.LoaderEntries:
		g.add(Unchecked, at(g.file), "cannot tell which entry is the default: that is settled at boot")
	}
	g.checkEntries(g.menu.Entries, chosen)
}

func (g grubScript) place(c *grub.Command) place { return atLine(c.File, c.Line) }

func (g grubScript) checkEntries(entries []*grub.Entry, chosen *grub.Entry) {
	for _, e := range entries {
		g.checkEntries(e.Submenu, chosen)
		stake := otherEntry()
		if e == chosen {
			stake = g.stake
		}
		switch {
		case e.Kernel == nil && len(e.Initrds) > 0, e.Kernel != nil && len(e.Kernel.Args) == 0:
			g.bootFails(stake, g.place(&e.Command), "the entry loads no kernel")
		case e.Kernel == nil:
		case !g.isForeign(e):
			g.checkEntry(e, stake)
		case e == chosen:
			g.add(Unchecked, g.place(e.Kernel), "cannot tell whether the default entry boots: its files are on another filesystem")
		}
	}
}

// isForeign reports whether an entry boots another installation, whose files are not in view.
func (g grubScript) isForeign(e *grub.Entry) bool {
	if strings.HasPrefix(e.ID, "osprober-") || strings.HasPrefix(e.Kernel.Args[0], "(loop") {
		return true
	}
	if e.Search == nil || searched(e.Search) == searched(g.menu.Search) {
		return false
	}
	// The first search may be for a font on the root filesystem, and this one for /boot.
	first := g.menu.Entries[0]
	return first.Search == nil || searched(e.Search) != searched(first.Search)
}

// searched returns the UUID, label or file that a search command looks for.
func searched(c *grub.Command) string { return c.Args[len(c.Args)-1] }

func (g grubScript) checkEntry(e *grub.Entry, stake bootStake) {
	g.checkFile(stake, e.Kernel, "kernel", e.Kernel.Args[0])
	g.checkCommandLine(stake, g.place(e.Kernel), strings.Join(e.Kernel.Args[1:], " "))
	for _, c := range e.Initrds {
		for _, name := range c.Args {
			g.checkFile(stake, c, "initrd", name)
		}
	}
	if e.Search != nil && stake.chosen && slices.Contains(e.Search.Args, "--fs-uuid") && !strings.Contains(searched(e.Search), grub.Unknown) {
		// GRUB compares without regard to case.
		uuid := searched(e.Search)
		if g.findDevice("UUID="+strings.ToLower(uuid)).state == missing && g.findDevice("UUID="+strings.ToUpper(uuid)).state == missing {
			g.add(Warning, g.place(e.Search).lacking(), "no disk has UUID=%s: GRUB complains, and looks for the kernel where it last was", uuid)
		}
	}
}

func (g grubScript) checkFile(stake bootStake, c *grub.Command, kind, name string) {
	if _, rest, ok := strings.Cut(name, ")"); ok && name[0] == '(' {
		name = rest
	}
	if strings.Contains(name, grub.Unknown) || !path.IsAbs(name) {
		return
	}
	// A name starts from the top of its filesystem: that may be /boot, or hold the root in a subvolume.
	candidates := []string{path.Join("/boot", name)}
	if i := strings.LastIndex(name, "/boot/"); i >= 0 {
		candidates = []string{path.Clean(name[i:])}
	} else if strings.Contains(name, "@") {
		candidates = []string{"/boot/" + path.Base(name)}
	}
	if !entry.Within(name, "/boot") {
		candidates = append(candidates, path.Clean(name))
	}
	if c.Uncertain {
		stake.severity = Warning // the script may test for the file first
	}
	g.checkBootFile(stake, g.place(c), kind, name, candidates...)
}
