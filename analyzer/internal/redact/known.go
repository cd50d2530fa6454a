package redact

import (
	"path"
	"strings"
)

// knownFormats lists the files whose every secret Mask finds, because their format
// has none or gives each a fixed name or column. A file that can hold a free
// command line or environment, such as a unit or a crontab, does not belong here.
//
// Each key is a directory, and its value has patterns for the names directly in it.
// The empty key stands for every directory.
var knownFormats = map[string]string{
	"": "authorized_keys authorized_keys2 grub.cfg grubenv extlinux.conf pg_hba.conf pg_ident.conf sshd_config ssh_config sudoers",

	"/etc": "passwd shadow group gshadow subuid subgid nsswitch.conf login.defs shells securetty sudo.conf sudoers-rs doas.conf " +
		"cron.allow cron.deny at.allow at.deny fstab crypttab modules sysctl.conf ld.so.conf mdadm.conf " +
		"hostname hosts hosts.allow hosts.deny resolv.conf nftables.conf",

	// Boot.
	"/boot/firmware":           "config.txt cmdline.txt",
	"/boot/grub":               "custom.cfg",
	"/boot/grub2":              "custom.cfg user.cfg",
	"/boot/loader":             "loader.conf",
	"/boot/loader/entries":     "*.conf",
	"/boot/efi/loader":         "loader.conf",
	"/boot/efi/loader/entries": "*.conf",
	"/efi/loader":              "loader.conf",
	"/efi/loader/entries":      "*.conf",
	"/etc/default":             "grub ufw useradd",
	"/etc/default/grub.d":      "*.cfg",
	"/etc/grub.d":              "[0-9][0-9]_*",
	"/etc/kernel":              "cmdline",
	"/etc/lvm":                 "lvm.conf lvmlocal.conf",
	"/etc/lvm/archive":         "*.vg",
	"/etc/lvm/backup":          "*",
	"/etc/mdadm":               "mdadm.conf",
	"/etc/modprobe.d":          "*.conf",
	"/etc/modules-load.d":      "*.conf",
	"/etc/selinux":             "config",
	"/etc/sysctl.d":            "*.conf",

	// Login.
	"/etc/audit":                 "auditd.conf audit.rules",
	"/etc/audit/rules.d":         "*.rules",
	"/etc/pam.d":                 "*",
	"/etc/polkit-1/rules.d":      "*.rules",
	"/etc/security":              "access.conf faillock.conf group.conf limits.conf pwquality.conf time.conf",
	"/etc/security/limits.d":     "*.conf",
	"/etc/ssh/authorized_keys.d": "*",
	"/etc/ssh/ssh_config.d":      "*.conf",
	"/etc/ssh/sshd_config.d":     "*.conf",
	"/etc/sudoers.d":             "*",

	// Network.
	"/etc/NetworkManager/system-connections": "*",
	"/etc/firewalld":                         "firewalld.conf direct.xml",
	"/etc/firewalld/policies":                "*.xml",
	"/etc/firewalld/services":                "*.xml",
	"/etc/firewalld/zones":                   "*.xml",
	"/etc/iptables":                          "rules.v[46] *.rules",
	"/etc/netplan":                           "*.yaml",
	"/etc/nftables":                          "*.nft",
	"/etc/sysconfig":                         "iptables ip6tables nftables.conf",
	"/etc/sysconfig/network-scripts":         "ifcfg-* route-* rule-*",
	"/etc/systemd/network":                   "*.link *.netdev *.network",
	"/etc/ufw":                               "*.rules ufw.conf",
}

// Known reports whether Mask finds every secret that a file's format can hold, so
// that the rest may be shown whoever can read the file.
func Known(file string) bool {
	dir, base := path.Dir(file), path.Base(file)
	for _, patterns := range [...]string{knownFormats[dir], knownFormats[""]} {
		for pattern := range strings.FieldsSeq(patterns) {
			if matched, _ := path.Match(pattern, base); matched {
				return true
			}
		}
	}
	return false
}
