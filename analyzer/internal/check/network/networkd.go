package network

import (
	"net/netip"
	"path"
	"slices"
	"strings"

	"smartconfig/analyzer/internal/check"
	"smartconfig/analyzer/internal/check/system"
	"smartconfig/analyzer/internal/conf"
	"smartconfig/analyzer/internal/conf/units"
)

const networkdDir = "/etc/systemd/network"

// surveyNetworkd follows systemd.network(5).
func (u *uplinks) surveyNetworkd() {
	links := enablers(u.Pass, "systemd-networkd.service")
	if len(links) == 0 {
		return
	}
	for _, file := range u.Files(networkdDir + "/*.network") {
		if u.judgeNetworkFile(file) {
			u.working = append(u.working, check.At(file).With(links...))
		}
	}
	for _, pattern := range [...]string{"/run/systemd/network/*.network", "/usr/lib/systemd/network/*.network"} {
		files, _ := u.Glob(pattern)
		for _, file := range files {
			if !isStockFile(path.Base(file)) {
				u.working = append(u.working, check.At(file).With(links...))
			}
		}
	}
}

// isStockFile knows systemd's own files, which are for containers and tunnels.
// Images number theirs alike, as Amazon Linux does its 80-ec2.network.
func isStockFile(name string) bool {
	prefixes := []string{"80-6rd-", "80-auto-link-local", "80-container-", "80-namespace-", "80-vm-", "80-wifi-adhoc"}
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// judgeNetworkFile reports whether a file may give some interface an address.
func (u *uplinks) judgeNetworkFile(file string) bool {
	const ignored = "systemd-networkd ignores the file"
	route, _ := u.Follow(file)
	if (system.UnitFile{Route: route}).Masked() {
		return false
	}
	// The daemon has an account of its own, so it cannot read what is only root's.
	if route.Exists() && route.UID == 0 && route.Mode&0o044 == 0 {
		fault := conf.Faultf("networkd/unreadable", "can be read only by root")
		u.broken = append(u.broken, brokenLink{check.At(file), fault, ignored, u.Mend(file, "chmod", "0644")})
		return false
	}
	var lines units.Lines
	parts := append([]string{file}, u.Files(file+".d/*.conf")...)
	for _, part := range parts {
		text, state := u.Text(part)
		if state == check.Unknown {
			return true
		}
		lines = append(lines, units.Parse(part, text)...)
	}
	if i := slices.IndexFunc(lines, func(l units.Line) bool { return l.Fatal }); i >= 0 {
		u.breaks(system.AtUnitLine(lines[i]), lines[i].Mistake, ignored)
		return false
	}
	if !slices.ContainsFunc(lines, isMatch) {
		u.breaks(check.At(file).With(parts...), conf.Faultf("networkd/no-match", "has no valid setting under [Match]"), ignored)
		return false
	}
	return u.judgeAddressing(lines)
}

// isMatch lets a key that is unlike any known one pass for a newer one.
func isMatch(l units.Line) bool {
	const keys conf.Words = " Name MACAddress PermanentMACAddress Path Driver Type Kind Property WLANInterfaceType SSID BSSID " +
		"Host Virtualization KernelCommandLine KernelVersion Version Credential Architecture Firmware "
	if l.Section != "Match" || l.Value == "" {
		return false
	}
	_, slip := keys.Nearest(l.Key)
	return keys.Has(l.Key) || !slip
}

// judgeAddressing reports the lines that were meant to give an address and do not.
// A file with no such line at all may still get one from IPv6 routers.
func (u *uplinks) judgeAddressing(lines units.Lines) bool {
	const (
		keys conf.Words = " Address DHCP "
		on   conf.Words = " yes y true t on 1 ipv4 ipv6 both v4 v6 "
		off  conf.Words = " no n false f off 0 none "
	)
	sound, faulty := false, false
	for _, l := range lines {
		value := strings.ToLower(l.Value)
		if l.Section == "Link" && l.Key == "Unmanaged" && on.Has(value) {
			return false
		}
		addressing := l.Section == "Network" || l.Section == "Address"
		if !addressing || l.Value == "" {
			continue
		}
		var fault conf.Fault
		switch meant, slip := keys.Nearest(l.Key); {
		case l.Key == "Address" && isAddress(l.Value), conf.Words(" DHCP IPv6AcceptRA ").Has(l.Key) && on.Has(value):
			sound = true
		case l.Key == "Address":
			fault = conf.Faultf("networkd/bad-address", "the address is malformed, or has text after it")
		case l.Key == "DHCP" && !off.Has(value):
			fault = conf.Faultf("networkd/bad-dhcp", "DHCP takes yes, no, ipv4 or ipv6")
		case slip && meant != l.Key:
			fault = conf.Faultf("networkd/misspelt-key", "unknown key %s%s", conf.Quote(l.Key), keys.Suggestion(l.Key))
		}
		if fault.Found() {
			faulty = true
			u.breaks(system.AtUnitLine(l), fault, "systemd-networkd gives the interface no address for this line")
		}
	}
	return sound || !faulty
}

// isAddress takes one with or without the length of its prefix.
func isAddress(text string) bool {
	_, bareErr := netip.ParseAddr(text)
	_, prefixErr := netip.ParsePrefix(text)
	return bareErr == nil || prefixErr == nil
}
