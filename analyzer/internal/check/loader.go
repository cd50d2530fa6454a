package check

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"smartconfig/analyzer/internal/check/grub"
)

// loaderPartitions returns where the partitions that hold loader entries are mounted.
func loaderPartitions() []string { return []string{"/boot", "/efi", "/boot/efi"} }

func (p *pass) hasSystemdBoot() bool {
	return slices.ContainsFunc(loaderPartitions(), func(dir string) bool { return p.exists(dir + "/EFI/systemd") })
}

// loaderSetting is one line of a loader entry, or of loader.conf.
type loaderSetting struct {
	where      place
	key, value string
}

// parseLoaderFile follows the Boot Loader Specification.
func parseLoaderFile(file, text string) (all []loaderSetting) {
	for number, line := range settings(text) {
		end := strings.IndexFunc(line+" ", isBlank)
		all = append(all, loaderSetting{atLine(file, number), line[:end], strings.TrimFunc(line[end:], isBlank)})
	}
	return all
}

type loaderEntry struct {
	file, partition string
	settings        []loaderSetting
}

func (e loaderEntry) id() string { return strings.TrimSuffix(path.Base(e.file), ".conf") }

func (e loaderEntry) value(key string) (value string) {
	for _, s := range e.settings {
		if s.key == key {
			value = s.value
		}
	}
	return value
}

func (p *pass) checkLoaderEntries(menus []*grub.Menu) {
	var entries []loaderEntry
	for _, dir := range loaderPartitions() {
		for _, file := range p.glob(dir + "/loader/entries/*.conf") {
			if text, state := p.text(file); state == present {
				entries = append(entries, loaderEntry{file, dir, parseLoaderFile(file, text)})
			}
		}
	}
	// This is the menu's order.
	slices.SortFunc(entries, func(a, b loaderEntry) int {
		keyA, keyB := a.value("sort-key"), b.value("sort-key")
		if keyA == "" && keyB == "" {
			return compareVersions(b.id(), a.id())
		}
		return cmp.Or(cmp.Compare(cmp.Or(keyA, "\xff"), cmp.Or(keyB, "\xff")),
			compareVersions(b.value("version"), a.value("version")), compareVersions(b.id(), a.id()))
	})
	chosen, depends := p.chooseLoaderEntry(entries, menus)
	for i, e := range entries {
		stake := otherEntry()
		if i == chosen {
			stake = defaultEntry(depends...)
		}
		p.checkLoaderEntry(e, stake)
	}
}

// chooseLoaderEntry returns the index of the default, or -1 if it is none of them or cannot be told.
func (p *pass) chooseLoaderEntry(entries []loaderEntry, menus []*grub.Menu) (chosen int, depends []string) {
	if i := slices.IndexFunc(menus, func(m *grub.Menu) bool { return m.LoaderEntries }); i >= 0 {
		name, depends := menus[i].Default, []string{"/boot/grub/grubenv", "/boot/grub2/grubenv"}
		if len(entries) == 0 && len(menus[i].Entries) == 0 {
			p.add(Blocker, at("/boot/loader/entries"), "holds no entry: boot stops at GRUB's prompt")
		}
		if index, err := strconv.Atoi(name); err == nil {
			return index, depends
		}
		if strings.Contains(name, grub.Unknown) {
			return -1, nil
		}
		return max(0, slices.IndexFunc(entries, func(e loaderEntry) bool { return name == e.id() || name == e.value("title") })), depends
	}
	pattern := ""
	for _, dir := range loaderPartitions() {
		file := dir + "/loader/loader.conf"
		if text, state := p.text(file); state == present {
			pattern, depends = loaderEntry{settings: parseLoaderFile(file, text)}.value("default"), append(depends, file)
		}
	}
	if len(menus) > 0 && depends == nil && !p.hasSystemdBoot() {
		return -1, nil // nothing reads them
	}
	// What bootctl has set in the firmware comes first.
	if variables, _ := p.Glob("/sys/firmware/efi/efivars/LoaderEntryDefault-*"); len(variables) > 0 {
		value, _ := p.Read(variables[0])
		pattern = strings.ReplaceAll(value[min(4, len(value)):], "\x00", "")
	}
	chosen = slices.IndexFunc(entries, func(e loaderEntry) bool {
		matched, _ := path.Match(strings.ToLower(strings.TrimSuffix(pattern, ".conf")), strings.ToLower(e.id()))
		return matched
	})
	if chosen < 0 && (strings.HasPrefix(pattern, "@") || strings.HasPrefix(pattern, "auto-") || strings.HasSuffix(pattern, ".efi")) {
		return -1, nil
	}
	return max(0, chosen), depends
}

func (p *pass) checkLoaderEntry(e loaderEntry, stake bootStake) {
	if e.value("linux")+e.value("efi")+e.value("uki") == "" {
		p.bootFails(stake, at(e.file), "the entry names no kernel")
	}
	var options []string
	where := at(e.file)
	for _, s := range e.settings {
		switch s.key {
		case "options":
			if options = append(options, s.value); where.line == 0 || strings.Contains(s.value, "root=") {
				where = s.where
			}
		case "linux", "efi", "uki", "initrd":
			kind := "kernel"
			if s.key == "initrd" {
				kind = s.key
			}
			for _, name := range fields(strings.ReplaceAll(s.value, `\`, "/")) {
				if !strings.Contains(name, "$") {
					p.checkBootFile(stake, s.where, kind, name, loaderFileCandidates(e.partition, name)...)
				}
			}
		}
	}
	p.checkCommandLine(stake, where, strings.Join(options, " "))
}

// loaderFileCandidates allows for a /boot that is no partition of its own, whose name is then part of the path.
func loaderFileCandidates(partition, name string) []string {
	candidates := []string{path.Join(partition, name)}
	if i := strings.LastIndex(name, "/boot/"); i >= 0 {
		candidates = append(candidates, path.Clean(name[i:]))
	}
	return candidates
}

// compareVersions orders runs of digits by their value, and all else by its bytes.
func compareVersions(a, b string) int {
	const digits = "0123456789"
	for a != "" && b != "" {
		restA, restB := strings.TrimLeft(a, digits), strings.TrimLeft(b, digits)
		numberA, numberB := a[:len(a)-len(restA)], b[:len(b)-len(restB)]
		if numberA == "" || numberB == "" {
			numberA, numberB, restA, restB = a[:1], b[:1], a[1:], b[1:]
		} else {
			numberA, numberB = strings.TrimLeft(numberA, "0"), strings.TrimLeft(numberB, "0")
		}
		if order := cmp.Or(cmp.Compare(len(numberA), len(numberB)), cmp.Compare(numberA, numberB)); order != 0 {
			return order
		}
		a, b = restA, restB
	}
	return cmp.Compare(len(a), len(b))
}
