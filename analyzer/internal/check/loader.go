package check

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"smartconfig/analyzer/internal/check/bls"
	"smartconfig/analyzer/internal/check/grub"
)

// loaderPartitions returns where the partitions that hold loader entries are mounted.
func loaderPartitions() []string { return []string{"/boot", "/efi", "/boot/efi"} }

func (p *pass) hasSystemdBoot() bool {
	return slices.ContainsFunc(loaderPartitions(), func(dir string) bool { return p.exists(dir + "/EFI/systemd") })
}

func (p *pass) checkLoaderEntries(menus []*grub.Menu) {
	var entries []bls.Entry
	for _, dir := range loaderPartitions() {
		for _, file := range p.glob(dir + "/loader/entries/*.conf") {
			if text, state := p.text(file); state == present {
				entries = append(entries, bls.Parse(file, text))
			}
		}
	}
	slices.SortStableFunc(entries, bls.Compare)
	var (
		chosen  int // the index of the default, or -1 if it is none of them or cannot be told
		depends []string
	)
	if i := slices.IndexFunc(menus, func(m *grub.Menu) bool { return m.LoaderEntries }); i >= 0 {
		chosen, depends = p.choiceOfGRUB(entries, menus[i]), []string{"/boot/grub/grubenv", "/boot/grub2/grubenv"}
	} else {
		chosen, depends = p.choiceOfSystemdBoot(entries, len(menus) > 0)
	}
	for i, e := range entries {
		stake := otherEntry()
		if i == chosen {
			stake = defaultEntry(depends...)
		}
		p.checkLoaderEntry(e, stake)
	}
}

func (p *pass) choiceOfGRUB(entries []bls.Entry, menu *grub.Menu) int {
	if len(entries) == 0 && len(menu.Entries) == 0 {
		p.add(Blocker, at("/boot/loader/entries"), "holds no entry: boot stops at GRUB's prompt")
	}
	if index, err := strconv.Atoi(menu.Default); err == nil {
		return index
	}
	if strings.Contains(menu.Default, grub.Unknown) {
		return -1
	}
	return max(0, slices.IndexFunc(entries, func(e bls.Entry) bool {
		return menu.Default != "" && (menu.Default+".conf" == e.ID || menu.Default == e.Last("title").Value)
	}))
}

func (p *pass) choiceOfSystemdBoot(entries []bls.Entry, hasGRUB bool) (chosen int, depends []string) {
	var (
		pattern string
		where   place
		images  bool // unified kernel images are in the menu too
	)
	for _, dir := range loaderPartitions() {
		file := dir + "/loader/loader.conf"
		if text, state := p.text(file); state == present {
			setting := bls.Parse(file, text).Last("default")
			pattern, where, depends = setting.Value, atLine(file, setting.Line), append(depends, file)
		}
		found, _ := p.Glob(dir + "/EFI/Linux/*.efi")
		images = images || len(found) > 0
	}
	if len(entries) == 0 || hasGRUB && depends == nil && !p.hasSystemdBoot() {
		return -1, nil // nothing reads them
	}
	// What bootctl has set in the firmware comes first.
	if variables, _ := p.Glob("/sys/firmware/efi/efivars/LoaderEntryDefault-*"); len(variables) > 0 {
		value, _ := p.Read(variables[0])
		pattern, where = strings.ReplaceAll(value[min(4, len(value)):], "\x00", ""), place{}
	}
	switch chosen = slices.IndexFunc(entries, func(e bls.Entry) bool { return e.Matches(pattern) }); {
	case chosen >= 0:
		return chosen, depends
	case hasAnyPrefix(pattern, "@", "auto-") || images && pattern != "":
		return -1, nil
	case where.line > 0 && !entries[0].Matches(pattern+".conf"):
		p.add(Warning, where, `the default names no entry, whose names end in ".conf": the first one is booted`)
	}
	return 0, depends
}

func (p *pass) checkLoaderEntry(e bls.Entry, stake bootStake) {
	if e.Last("linux").Value+e.Last("efi").Value+e.Last("uki").Value == "" {
		p.bootFails(stake, at(e.File), "the entry names no kernel")
	}
	var options []string
	where := at(e.File)
	for _, s := range e.Settings {
		switch {
		case s.Key == "options":
			if options = append(options, s.Value); where.line == 0 || strings.Contains(s.Value, "root=") {
				where.line = s.Line
			}
		case s.Key == "initrd":
			p.checkLoaderFiles(e, s, "initrd", stake)
		case words(" linux efi uki ").has(s.Key) && s == e.Last(s.Key):
			p.checkLoaderFiles(e, s, "kernel", stake)
		}
	}
	p.checkCommandLine(stake, where, strings.Join(options, " "))
}

// checkLoaderFiles takes a value for one name, as systemd-boot does, or else for several, as GRUB does.
func (p *pass) checkLoaderFiles(e bls.Entry, s bls.Setting, kind string, stake bootStake) {
	partition, value := path.Join(e.File, "../../.."), strings.ReplaceAll(s.Value, `\`, "/")
	names := fields(value)
	if len(names) > 1 && p.exists(path.Join(partition, value)) {
		names = []string{value}
	}
	for _, name := range names {
		candidates := []string{path.Join(partition, name)}
		// A /boot that is no partition of its own is part of the name.
		if i := strings.LastIndex(name, "/boot/"); i >= 0 {
			candidates = append(candidates, path.Clean(name[i:]))
		}
		if !strings.Contains(name, "$") {
			p.checkBootFile(stake, atLine(e.File, s.Line), kind, name, candidates...)
		}
	}
}
