package disks

import (
	"slices"
	"strings"

	"smartconfig/analyzer/internal/disks/block"
)

// activate starts the inactive logical volumes, and reports whether it started any.
func (d *Disks) activate(devices []*device, need completeness) (started bool) {
	// Leaving out the running system's keeps a clone of its disk apart from it.
	physical := slices.DeleteFunc(slices.Clone(devices), func(v *device) bool { return v.content() != block.LVM || d.underRunningSystem(v) })
	if len(physical) == 0 {
		return false
	}
	config := lvmConfig(physical)
	lvm := func(args ...string) (string, error) { return run("lvm", append(args, "--config", config)...) }
	report, err := lvm("lvs", "--noheadings", "--options", "lv_full_name,lv_attr")
	if err != nil && d.firstTry("lvs") {
		d.note("could not read all of LVM's volumes: %v", err)
	}
	for _, volume := range inactiveVolumes(report, need) {
		if !d.firstTry("volume " + volume) {
			continue
		}
		if _, err := lvm("lvchange", "--activate", "y", "--activationmode", "degraded", "--monitor", "n", "--poll", "n", volume); err != nil {
			d.note("could not activate %s: %v", volume, err)
			continue
		}
		started = true
		d.undo = append(d.undo, func() error {
			_, err := lvm("lvchange", "--activate", "n", volume)
			return err
		})
	}
	return started
}

// lvmConfig confines LVM to some devices, whatever the host's own filters and
// devices file say, and forbids it to write or repair metadata. See lvm.conf(5).
func lvmConfig(physical []*device) string {
	filter := `["a|^(` + strings.Join(nodes(physical), `)$|","a|^(`) + `)$|","r|.*|"]`
	return "devices{use_devicesfile=0 scan_lvs=1 hints=\"none\" filter=" + filter + " global_filter=" + filter + "} " +
		"global{metadata_read_only=1} backup{backup=0 archive=0}"
}

// inactiveVolumes reads names and attributes as lvs(8) prints them. Snapshots are
// left out, as is a pool, which starts with its volumes.
func inactiveVolumes(report string, need completeness) (names []string) {
	const kind, state, health, skip = 0, 4, 8, 9
	for line := range strings.Lines(report) {
		name, attributes, _ := strings.Cut(strings.TrimSpace(line), " ")
		a := strings.TrimSpace(attributes)
		if len(a) <= skip || strings.ContainsRune("sStd", rune(a[kind])) {
			continue
		}
		wholeEnough := a[health] != 'p' || need == degraded
		if a[state] == '-' && a[skip] != 'k' && wholeEnough {
			names = append(names, name)
		}
	}
	return names
}
