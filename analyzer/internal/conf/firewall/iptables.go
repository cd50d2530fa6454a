// Package firewall reads the rules of nftables and iptables, far enough to tell
// whether they may accept a connection to a port. It errs toward yes, and does no I/O.
package firewall

import (
	"slices"
	"strconv"
	"strings"

	"smartconfig/analyzer/internal/conf"
	"smartconfig/shared/conftext"
)

// IptablesAdmit reports whether some incoming rule of an iptables-save text may accept a new connection to a port.
func IptablesAdmit(rules string, port int) bool {
	for _, line := range conftext.Settings(rules) {
		args := conftext.Fields(line)
		option := func(names ...string) string {
			if i := slices.IndexFunc(args, func(arg string) bool { return slices.Contains(names, arg) }); i >= 0 && i+1 < len(args) {
				return strings.ToLower(args[i+1])
			}
			return ""
		}
		chain, protocol, state := option("-A", "-I"), option("-p", "--protocol"), option("--ctstate", "--state")
		ports := option("--dport", "--dports", "--destination-port")
		accepts := strings.HasSuffix(option("-j"), "accept") && !strings.HasSuffix(chain, "-accept")
		incoming := !strings.Contains(chain, "output") && !strings.Contains(chain, "forward") && option("-i") != "lo"
		tcp := protocol == "" || conf.Words(" - tcp all 6 ").Has(protocol)
		fresh := state == "" || strings.Contains(state, "new")
		covered := ports == "" || slices.ContainsFunc(strings.Split(ports, ","), func(item string) bool { return coversPort(item, ":", port) })
		if accepts && incoming && tcp && fresh && covered {
			return true
		}
	}
	return false
}

// coversPort reads a port, or a range with the given separator.
func coversPort(item, separator string, port int) bool {
	if item == "ssh" {
		return port == 22
	}
	first, last, isRange := strings.Cut(item, separator)
	low, err := strconv.Atoi(first)
	if !isRange {
		return err == nil && low == port
	}
	high, _ := strconv.Atoi(last)
	return low <= port && port <= high
}
