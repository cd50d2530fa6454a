package rescue

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"smartconfig/analyzer/internal/diagnose"
	"smartconfig/analyzer/internal/distro"
	"smartconfig/analyzer/internal/history"
	"smartconfig/shared/entry"
	"smartconfig/shared/sysroot"
)

// staleBuilds returns the commands that remake what was built from config that has since
// been taken back, such as the initramfs. The machine itself tells, so a rebuild stays
// owed whoever took the change back, and however often the rescue is started. A change
// that is still in place owes nothing: building it in could do new harm.
func staleBuilds(root *sysroot.Root, d *diagnose.Diagnosis, now time.Time) ([]string, error) {
	if d.View == nil || d.Since == 0 {
		return nil, nil
	}
	stale := map[*distro.Reload]bool{}
	for head, err := range d.View.Heads("/etc") {
		if err != nil {
			return nil, err
		}
		if head.ID <= d.Since || head.Kind == entry.Dir {
			continue
		}
		rebuild := rebuildFrom(head.Path)
		if rebuild == nil || builtBetween(root, rebuild, lastWrite(root, head.Path), now) {
			continue
		}
		stale[rebuild] = stale[rebuild] || wasTakenBack(d, head.Path)
	}
	var commands []string
	for i := range distro.Reloads {
		if !stale[&distro.Reloads[i]] {
			continue
		}
		command := distro.Reloads[i].Advise(root)
		if program, _, _ := strings.Cut(command, " "); distro.HasProgram(root, program) {
			commands = append(commands, forAnyKernel(command))
		}
	}
	return commands, nil
}

// rebuildFrom returns the rebuild that reads a path, or nil.
func rebuildFrom(path string) *distro.Reload {
	i := slices.IndexFunc(distro.Reloads, func(r distro.Reload) bool { return r.Method == distro.Rebuild && r.Concerns(path) })
	if i < 0 {
		return nil
	}
	return &distro.Reloads[i]
}

// wasTakenBack reports whether a path's content has changed since the reference, and has
// then been put back: by a restore, or by hand to what it was.
func wasTakenBack(d *diagnose.Diagnosis, path string) bool {
	newest, err := d.View.At(path, d.View.Last())
	if err != nil {
		return false // Damage to the store has a notice of its own.
	}
	previous, _ := history.Previous(d.View, newest) // One that was pruned counts as different.
	if !history.IsChange(newest) || previous.SameContent(newest.State) {
		return false
	}
	i := slices.IndexFunc(d.Changes, func(c diagnose.Change) bool { return c.After.Path == path })
	if i < 0 {
		return true
	}
	restored := newest.From != 0 || newest.Undo
	return restored && d.Changes[i].Recorded()
}

// lastWrite returns when a path last changed. For one that is gone, the directory that held it tells.
func lastWrite(root *sysroot.Root, path string) time.Time {
	for {
		info, _ := root.Stat(path)
		if info.Exists() || path == "/" {
			return info.Stamp.ChangeTime()
		}
		path, _ = entry.Split(path)
	}
}

// builtBetween reports whether a rebuild has written one of its files within a time. The
// upper bound matters because a rescue system's clock may be hours behind the machine's.
func builtBetween(root *sysroot.Root, rebuild *distro.Reload, from, to time.Time) bool {
	for _, pattern := range rebuild.Makes {
		files, _ := filepath.Glob(root.HostPath(pattern)) // The patterns are well formed.
		for _, file := range files {
			info, err := os.Lstat(file)
			if err != nil {
				continue
			}
			if built := info.ModTime(); !built.Before(from) && !built.After(to) {
				return true
			}
		}
	}
	return false
}

// forAnyKernel keeps dracut from building only for the running kernel, which in a rescue is not the one that failed.
func forAnyKernel(command string) string {
	if command == "dracut -f" {
		return command + " --regenerate-all"
	}
	return command
}
