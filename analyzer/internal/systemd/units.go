package systemd

import (
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// ActiveState is a unit's state, in the terms that all kinds of unit share.
type ActiveState string

// The states that callers tell apart.
const (
	Active     ActiveState = "active"
	Reloading  ActiveState = "reloading"
	Activating ActiveState = "activating"
	Inactive   ActiveState = "inactive"
	Failed     ActiveState = "failed"
)

// Unit is a unit as systemd has it now.
type Unit struct {
	Name  string
	State ActiveState
	// Loaded is set if its unit file was found and understood, and is not masked.
	Loaded bool
	// Retrying is set while systemd waits to start it again after it died.
	Retrying  bool
	Transient bool
	CanReload bool
	// Started is when it last became active, and Changed when its state last
	// changed. Both are read from the same clock as Now.
	Started, Changed time.Duration
}

// Up reports whether the unit has started and not stopped.
func (u Unit) Up() bool { return u.State == Active || u.State == Reloading }

// Died reports whether the unit has failed, whether or not systemd has given up.
func (u Unit) Died() bool { return u.State == Failed || u.Retrying }

// Now reads the monotonic clock, by which systemd dates what happens in a boot.
func Now() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now) // every kernel has this clock
	return time.Duration(now.Nano())
}

const unitProperties = "Id,LoadState,ActiveState,SubState,Transient,CanReload,ActiveEnterTimestampMonotonic,StateChangeTimestampMonotonic"

// Unit describes one unit. One that does not exist is inactive and not loaded.
func (c Client) Unit(name string) (Unit, error) {
	units, err := c.show([]string{name})
	if err != nil || len(units) == 0 {
		return Unit{}, err
	}
	return units[0], nil
}

// Units describes the units that are in any of some states. With no state, it
// describes all but the inactive ones. Devices are left out.
func (c Client) Units(states ...ActiveState) ([]Unit, error) {
	args := []string{"list-units", "--plain", "--no-legend", "--full"}
	for _, state := range states {
		args = append(args, "--state="+string(state))
	}
	table, err := c.call("systemctl", args...)
	if err != nil {
		return nil, err
	}
	var names []string
	for row := range strings.Lines(table) {
		columns := strings.Fields(row)
		if len(columns) > 0 && !strings.HasSuffix(columns[0], ".device") {
			names = append(names, columns[0])
		}
	}
	if len(names) == 0 {
		return nil, nil // "systemctl show" would describe the manager itself
	}
	return c.show(names)
}

func (c Client) show(names []string) ([]Unit, error) {
	text, err := c.call("systemctl", append([]string{"show", "--property=" + unitProperties, "--"}, names...)...)
	if err != nil {
		return nil, err
	}
	var units []Unit
	for paragraph := range strings.SplitSeq(text, "\n\n") {
		units = append(units, parseUnit(paragraph))
	}
	return units, nil
}

func parseUnit(paragraph string) Unit {
	properties := map[string]string{}
	for line := range strings.SplitSeq(paragraph, "\n") {
		name, value, _ := strings.Cut(line, "=")
		properties[name] = value
	}
	return Unit{
		Name:      properties["Id"],
		State:     ActiveState(properties["ActiveState"]),
		Loaded:    properties["LoadState"] == "loaded",
		Retrying:  strings.HasPrefix(properties["SubState"], "auto-restart"),
		Transient: properties["Transient"] == "yes",
		CanReload: properties["CanReload"] == "yes",
		Started:   microseconds(properties["ActiveEnterTimestampMonotonic"]),
		Changed:   microseconds(properties["StateChangeTimestampMonotonic"]),
	}
}

// microseconds returns zero, as systemd does for what never happened, unless text is a number.
func microseconds(text string) time.Duration {
	count, _ := strconv.ParseInt(text, 10, 64)
	return time.Duration(count) * time.Microsecond
}

// ResetFailedSince lets the units that have failed since a moment of this boot
// start again at once, and reports whether there were any. Older failures stay on show.
func (c Client) ResetFailedSince(moment time.Duration) (found bool) {
	failed, _ := c.Units(Failed) // without a list there is nothing to reset
	for _, unit := range failed {
		if unit.Changed < moment {
			continue
		}
		if c.Do(ResetFailed, unit.Name) == nil {
			found = true
		}
	}
	return found
}
