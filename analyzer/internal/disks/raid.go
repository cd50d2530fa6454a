package disks

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"smartconfig/analyzer/internal/disks/block"
)

// assemble starts the arrays whose members are idle, and reports whether it started any.
func (d *Disks) assemble(devices []*device, need completeness) (started bool) {
	idle := d.idle(devices, block.RAID)
	for _, v := range idle {
		members := withUUID(idle, v.uuid())
		// Beside members that are in use, an idle one has been thrown out of its array.
		stale := len(members) < len(withUUID(devices, v.uuid()))
		incomplete := need == whole && len(members) < arraySize(v)
		if stale || incomplete || !d.firstTry("array "+v.uuid()) {
			continue
		}
		if err := d.startArray(members); err != nil {
			d.note("could not assemble the RAID array on %s: %v", strings.Join(nodes(members), ", "), err)
		} else {
			started = true
		}
	}
	return started
}

// arraySize returns how many disks a member's array has when it is whole, or 0.
func arraySize(member *device) int {
	output, _ := run("mdadm", "--examine", "--export", member.node()) // assembling reports what is wrong
	size, _ := strconv.Atoi(parseTags(output)["MD_DEVICES"])
	return size
}

func (d *Disks) startArray(members []*device) error {
	name := d.freeArrayName()
	// The host's mdadm.conf describes the host's arrays, not these.
	args := []string{"--assemble", block.Node(name), "--config=none", "--readonly", "--run"}
	_, err := run("mdadm", append(args, nodes(members)...)...)
	// Even a failure can leave an inactive array that holds the members.
	d.undo = append(d.undo, func() error { return d.stop(name) })
	if err != nil {
		return err
	}
	if missing := d.sysfs.Read(name, "md/degraded"); missing != "" && missing != "0" {
		d.note("RAID array %s runs without %s of its disks; after a repair they need a resync", block.Node(name), missing)
	}
	// md(4): in this state nothing is written and no resync starts until the first write.
	return os.WriteFile(filepath.Join(string(d.sysfs), name, "md/array_state"), []byte("read-auto"), 0)
}

// freeArrayName counts down from 127, as mdadm does for another host's arrays.
func (d *Disks) freeArrayName() string {
	taken := d.sysfs.Names()
	for number := 127; ; number-- {
		if name := "md" + strconv.Itoa(number); !slices.Contains(taken, name) {
			return name
		}
	}
}
