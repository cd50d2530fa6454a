package bls

import (
	"cmp"
	"strings"
)

const (
	digits  = "0123456789"
	letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

// compareVersions follows the specification's version order. From oldest to newest, a
// version may go on with "~", nothing, "-", "^", ".", letters or a number.
func compareVersions(a, b string) int {
	for a != "" || b != "" {
		rankA, partA, restA := nextPart(a)
		rankB, partB, restB := nextPart(b)
		if order := cmp.Or(cmp.Compare(rankA, rankB), cmp.Compare(partA, partB)); order != 0 {
			return order
		}
		a, b = restA, restB
	}
	return 0
}

// nextPart takes a separator, a word or a number off a version. A longer number has a higher rank.
func nextPart(version string) (rank int, part, rest string) {
	const separators = "~ -^." // the blank stands for the end
	start := strings.IndexAny(version, "~-^."+letters+digits)
	if start < 0 {
		return strings.IndexByte(separators, ' '), "", ""
	}
	version = version[start:]
	if rank := strings.IndexByte(separators, version[0]); rank >= 0 {
		return rank, "", version[1:]
	}
	if rest := strings.TrimLeft(version, letters); rest != version {
		return len(separators), strings.TrimSuffix(version, rest), rest
	}
	rest = strings.TrimLeft(version, digits)
	part = strings.TrimLeft(strings.TrimSuffix(version, rest), "0")
	return len(separators) + 1 + len(part), part, rest
}
