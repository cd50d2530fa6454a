package reload

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"smartconfig/analyzer/internal/distro"
	"smartconfig/shared/printable"
)

// readKernel returns the settings that can be both read and written, by their
// paths below /proc/sys.
func readKernel(procSys fs.FS) map[string]string {

	settings := map[string]string{}
	// What cannot be read cannot be put back either, so errors are passed over.
	_ = fs.WalkDir(procSys, ".", func(key string, found fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fs.SkipDir
		case key == "fs/binfmt_misc":
			return fs.SkipDir // entering it would mount it
		case found.IsDir(), key == "vm/stat_refresh": // reading that one makes the kernel work
			return nil
		}
		if value, ok := readSetting(procSys, key, found); ok {
			settings[key] = value
		}
		return nil
	})
	return settings
}

// readSetting returns a setting's value with single spaces, if it can be both read and written.
func readSetting(procSys fs.FS, key string, found fs.DirEntry) (value string, ok bool) {
	const ownerReadWrite = 0o600
	info, err := found.Info()
	if err != nil || info.Mode()&ownerReadWrite != ownerReadWrite {
		return "", false
	}
	text, err := fs.ReadFile(procSys, key)
	if err != nil {
		return "", false
	}
	return strings.Join(strings.Fields(string(text)), " "), true
}

// parseKeys follows sysctl.d(5). It returns paths below /proc/sys, which may be patterns.
func parseKeys(text string) (keys []string) {
	for line := range strings.Lines(text) {
		key, _, assigns := strings.Cut(line, "=")
		key = strings.TrimPrefix(strings.TrimSpace(key), "-")
		if !assigns || strings.HasPrefix(key, "#") || strings.HasPrefix(key, ";") {
			continue
		}
		// If the first separator is a dot, dots and slashes change places.
		if first := strings.IndexAny(key, "./"); first >= 0 && key[first] == '.' {
			key = strings.NewReplacer(".", "/", "/", ".").Replace(key)
		}
		keys = append(keys, strings.TrimPrefix(key, "/"))
	}
	return keys
}

// setKernel gives the settings that the abandoned files named their former values.
func (p *planner) setKernel(r *distro.Reload) {
	if p.before.Kernel == nil {
		p.shell(p.now.advice[r])
		return
	}
	for _, key := range slices.Sorted(maps.Keys(p.now.Kernel)) {
		former, known := p.before.Kernel[key]
		named := func(pattern string) bool {
			matched, _ := path.Match(pattern, key) // a bad pattern has set nothing
			return matched
		}
		if known && former != p.now.Kernel[key] && slices.ContainsFunc(p.change.Keys, named) {
			// The value is kept out of the command, which history keeps: a few are keys.
			p.add(step{command: "cat >" + printable.Command("/proc/sys/"+key), input: former + "\n"})
		}
	}
}
