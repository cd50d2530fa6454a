// Package limits parses limits.conf(5), and works out which of its lines pam_limits
// applies to an account. It does no I/O.
package limits

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"smartconfig/shared/accounts"
	"smartconfig/shared/conftext"
)

// Limit is one line.
type Limit struct {
	File string
	Line int
	// Item is empty in a line that frees its domain of every limit.
	Domain, Kind, Item string
	// Value is the greatest there is for "unlimited".
	Value uint64
}

// Parse leaves out the lines that pam_limits skips.
func Parse(file, text string) (all []Limit) {
	for number, line := range conftext.Settings(text) {
		line, _, _ = strings.Cut(line, "#")
		fields := conftext.Fields(line)
		if len(fields) == 2 && fields[1] == "-" {
			all = append(all, Limit{File: file, Line: number, Domain: fields[0]})
		}
		if len(fields) < 4 {
			continue
		}
		value, ok := parseValue(strings.ToLower(fields[3]))
		if ok {
			all = append(all, Limit{file, number, fields[0], strings.ToLower(fields[1]), strings.ToLower(fields[2]), value})
		}
	}
	return all
}

// parseValue disregards what follows the digits, as pam_limits does: "64k" is 64.
func parseValue(text string) (uint64, bool) {
	if text == "unlimited" || text == "infinity" || text == "-1" {
		return math.MaxUint64, true
	}
	digits := strings.TrimSuffix(text, strings.TrimLeft(text, "0123456789"))
	value, err := strconv.ParseUint(digits, 10, 64)
	return value, err == nil
}

// How closely a domain names an account. A closer one wins, and then a later one.
const (
	notAtAll = iota
	byWildcard
	byGroup
	byName
)

// closeness follows Debian, where only root's own name or id gives root a limit.
func (l Limit) closeness(u *accounts.Account) int {
	switch {
	case l.Domain == u.Name, inRange(l.Domain, u.UID):
		return byName
	case u.UID == 0:
		return notAtAll
	case l.Domain == "*", l.Domain == "%":
		return byWildcard
	}
	isGroup := l.Domain[0] == '@' || l.Domain[0] == '%'
	member := slices.Contains(u.Groups, l.Domain[1:]) || inRange(l.Domain[1:], u.GID)
	if isGroup && member {
		return byGroup
	}
	return notAtAll
}

// inRange takes "LOW:HIGH", "LOW:" and ":EXACT".
func inRange(domain string, id uint32) bool {
	first, last, isRange := strings.Cut(domain, ":")
	if !isRange {
		return false
	}
	if first == "" {
		first = last
	}
	if last == "" {
		last = strconv.FormatUint(math.MaxUint32, 10)
	}
	low, lowErr := strconv.ParseUint(first, 10, 32)
	high, highErr := strconv.ParseUint(last, 10, 32)
	return lowErr == nil && highErr == nil && low <= uint64(id) && uint64(id) <= high
}

// Tightest returns the line that holds an account lowest on an item, of the soft
// and the hard limit that are in force.
func Tightest(all []Limit, u *accounts.Account, item string) (tightest Limit, found bool) {
	for _, kind := range [...]string{"soft", "hard"} {
		var inForce Limit
		closest := notAtAll
		for _, l := range all {
			closeness := l.closeness(u)
			if closeness == notAtAll {
				continue
			}
			if l.Item == "" {
				return Limit{}, false
			}
			// A count of logins is neither soft nor hard.
			ofKind := l.Kind == kind || l.Kind == "-" || strings.HasSuffix(item, "logins")
			if l.Item == item && ofKind && closeness >= closest {
				inForce, closest = l, closeness
			}
		}
		tighter := !found || inForce.Value < tightest.Value
		if closest != notAtAll && tighter {
			tightest, found = inForce, true
		}
	}
	return tightest, found
}
