// Package spelling guesses which word a mistyped one was meant to be. Case does not count.
package spelling

import (
	"iter"
	"strings"
)

// Nearest returns the word that name is most likely a slip for, if any.
func Nearest(name string, words iter.Seq[string]) (nearest string, ok bool) {
	best := 2 // a short word is two slips away from too many others
	if len(name) >= 7 {
		best = 3
	}
	for word := range words {
		if max(len(word)-len(name), len(name)-len(word)) >= best {
			continue
		}
		if distance := slips(strings.ToLower(name), strings.ToLower(word)); distance < best {
			best, nearest = distance, word
		}
	}
	return nearest, nearest != ""
}

// slips counts the insertions, deletions, changes and swaps of neighbours between a and b.
func slips(a, b string) int {
	var before, last []int
	for i := range len(a) + 1 {
		row := make([]int, len(b)+1)
		for j := range row {
			switch {
			case i == 0 || j == 0:
				row[j] = i + j
			case a[i-1] == b[j-1]:
				row[j] = last[j-1]
			default:
				row[j] = 1 + min(last[j-1], last[j], row[j-1])
				if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
					row[j] = min(row[j], 1+before[j-2])
				}
			}
		}
		before, last = last, row
	}
	return last[len(b)]
}
