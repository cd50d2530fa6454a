package sshd

import (
	"net/netip"
	"strconv"
	"strings"

	"smartconfig/analyzer/internal/conf"
)

// Criterion is one condition of a Match line.
type Criterion struct {
	Name     string // in lower case
	Patterns string // separated by commas
}

// Criteria reads a Match line. "Match all" has none. The reason is as in a Fault.
func (d Directive) Criteria() (criteria []Criterion, reason conf.Fault) {
	for rest := d.raw; ; {
		var c Criterion
		c.Name, rest, _ = cutWord(rest)
		c.Name = strings.ToLower(c.Name)
		if c.Name == "" || c.Name[0] == '#' {
			emptyWord := c.Name == "" && rest != ""
			if len(criteria) == 0 || emptyWord {
				return nil, conf.Faultf("sshd/match-empty", "lacks a condition")
			}
			return criteria, conf.Fault{}
		}
		if c.Name == "invalid-user" {
			criteria = append(criteria, c)
			continue
		}
		c.Patterns, rest, _ = cutWord(rest)
		bare := c.Patterns == "" || c.Patterns[0] == '#'
		switch {
		case c.Name == "all" && bare && len(criteria) == 0:
			return nil, conf.Fault{}
		case !conf.Words(" user group host address localaddress localport rdomain version ").Has(c.Name):
			return nil, conf.Faultf("sshd/match-unknown", "has an unknown condition, or a blank within a list")
		case bare:
			return nil, conf.Faultf("sshd/match-no-value", "has a condition without a value")
		case strings.HasSuffix(c.Name, "address") && !validNetworks(c.Patterns):
			return nil, conf.Faultf("sshd/match-bad-network", "has a network with bits set beyond its length")
		}
		if _, ok := Port(c.Patterns); c.Name == "localport" && !ok {
			return nil, conf.Faultf("sshd/match-bad-port", "has a bad port")
		}
		criteria = append(criteria, c)
	}
}

// validNetworks rejects only what sshd does: an address with a length that does
// not fit it. Anything else is taken for a pattern.
func validNetworks(list string) bool {
	for item := range strings.SplitSeq(list, ",") {
		text, length, _ := strings.Cut(strings.TrimPrefix(item, "!"), "/")
		address, addressErr := netip.ParseAddr(text)
		bits, bitsErr := strconv.ParseUint(length, 10, 8)
		if addressErr != nil || bitsErr != nil || bits > 128 {
			continue
		}
		if network, err := address.Prefix(int(bits)); err != nil || network.Addr() != address {
			return false
		}
	}
	return true
}

// Admits reports whether any of names fits the patterns, and none fits a negated one.
func (c Criterion) Admits(names ...string) (admitted bool) {
	for pattern := range strings.SplitSeq(c.Patterns, ",") {
		pattern, negated := strings.CutPrefix(pattern, "!")
		for _, name := range names {
			if Matches(pattern, name) {
				if negated {
					return false
				}
				admitted = true
			}
		}
	}
	return admitted
}
