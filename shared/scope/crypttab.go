package scope

import (
	"path"
	"slices"
	"strings"

	"smartconfig/shared/crypttab"
	"smartconfig/shared/entry"
)

// KeyFiles returns the key files that a crypttab names, in Debian's dialect or systemd's: clean
// absolute paths, sorted, without duplicates. Devices such as /dev/urandom are left out.
func KeyFiles(table []byte) []string {
	var files []string
	add := func(field string) {
		for _, most := range [...]int{systemdDigits, debianDigits} {
			file := path.Clean(withoutDevice(unescapeOctal(field, most)))
			if path.IsAbs(file) && file != "/" && !entry.Within(file, "/dev") {
				files = append(files, file)
			}
		}
	}
	for _, volume := range crypttab.Parse(string(table)) {
		add(volume.RawKey)
		// Every comma counts here, so that a stray quote cannot hide a key.
		for option := range strings.SplitSeq(strings.Join(volume.Options, ","), ",") {
			if file, ok := strings.CutPrefix(option, "tcrypt-keyfile="); ok {
				add(file)
			}
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// withoutDevice turns systemd's FILE:DEVICE into FILE. That device may well be the one mounted at
// "/", and a fingerprint too many costs less than a stored key.
func withoutDevice(key string) string {
	for _, device := range [...]string{":/dev/", ":UUID=", ":LABEL=", ":PARTUUID=", ":PARTLABEL="} {
		if file, _, found := strings.Cut(key, device); found {
			return file
		}
	}
	return key
}

// The dialects take different numbers of digits after \0: to systemd, key\0401 is "key 1".
const systemdDigits, debianDigits = 2, 3

// unescapeOctal decodes escapes such as \040 for a space, which have at most so many digits after the zero.
func unescapeOctal(field string, most int) string {
	var b strings.Builder
	for {
		before, rest, found := strings.Cut(field, `\0`)
		b.WriteString(before)
		if !found {
			return b.String()
		}
		var c byte
		for digits := 0; digits < most && rest != "" && '0' <= rest[0] && rest[0] <= '7'; digits++ {
			c = c<<3 | (rest[0] - '0')
			rest = rest[1:]
		}
		b.WriteByte(c)
		field = rest
	}
}
