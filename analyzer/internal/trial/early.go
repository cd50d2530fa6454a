package trial

import (
	"cmp"
	"errors"
	"slices"

	"smartconfig/shared/entry"
	"smartconfig/shared/scope"
	"smartconfig/shared/store"
)

// beforeRoot is what the loader and the initramfs read, or are built from.
// Nothing on the root filesystem gets to run if one of these is broken.
var beforeRoot = []string{
	"/boot", "/efi", "/etc/crypttab", "/etc/default/grub", "/etc/default/grub.d", "/etc/grub.d", "/etc/kernel/cmdline",
	"/etc/initramfs-tools", "/etc/dracut.conf", "/etc/dracut.conf.d", "/etc/mkinitcpio.conf", "/etc/mkinitcpio.conf.d",
}

// beforeUnit is what systemd, its generators or the first units may have read by
// the time that a trial is aborted at boot, besides the paths of tier 1.
var beforeUnit = []string{
	"/etc/systemd", "/etc/init.d", "/etc/netplan", "/etc/udev", "/etc/hostname", "/etc/selinux",
	"/etc/sysctl.conf", "/etc/sysctl.d", "/etc/modules", "/etc/modules-load.d", "/etc/modprobe.d",
}

func readBeforeRoot(path string) bool { return entry.WithinAny(path, beforeRoot) }

func readAtBoot(rules *scope.Scope, path string) bool {
	return rules.Tier(path) == 1 || entry.WithinAny(path, beforeUnit)
}

// EarlyBootError refuses to let a change span a reboot that it could not be reverted after.
type EarlyBootError struct{ Path string }

func (e *EarlyBootError) Error() string {
	return e.Path + " is used before the root filesystem is mounted, where no trial could revert it"
}

// checkEarlyBoot fails if history has a change to such a path within the trial.
func checkEarlyBoot(v *store.View, r *record) error {
	var changed []string
	if err := r.eachChange(v, func(path string) { changed = append(changed, path) }); err != nil {
		return err
	}
	if i := slices.IndexFunc(changed, readBeforeRoot); i >= 0 {
		return &EarlyBootError{changed[i]}
	}
	return nil
}

// CheckBootable aborts an open trial that is to span a reboot if it has changed
// such a path, and then fails with an *EarlyBootError.
func (mgr *Manager) CheckBootable(id ID) (Trial, error) {
	c, r, err := mgr.claimOpen(id)
	if err != nil {
		return Trial{}, err
	}
	c.release()
	if !r.Reboot || r.Booted {
		return r.Trial, nil
	}
	w, err := mgr.lease(r)
	if err != nil {
		return r.Trial, err
	}
	err = mgr.recordChanges(w, r, "")
	if err != nil {
		w.Close()
		return r.Trial, err
	}
	err = checkEarlyBoot(&w.View, r)
	w.Close()
	if !errors.As(err, new(*EarlyBootError)) {
		return r.Trial, err
	}
	t, abortErr := mgr.Abort(r.ID, Unbootable)
	return t, cmp.Or(abortErr, err)
}
