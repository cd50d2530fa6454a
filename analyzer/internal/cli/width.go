package cli

import (
	"iter"
	"slices"

	"github.com/rivo/uniseg"
)

const (
	// leastRoom is the fewest columns in which some text still means something.
	leastRoom = 20
	ellipsis  = "..."
)

// columns returns how wide text is on a terminal, where a Chinese character takes two.
func columns(text string) int { return uniseg.StringWidth(untied(text)) }

// clip cuts text to a number of columns.
func clip(text string, room int) string {
	if room = max(room, leastRoom); columns(text) <= room {
		return text
	}
	runes := []rune(text)
	return string(runes[:fitting(slices.All(runes), room-len(ellipsis))]) + ellipsis
}

// elide is clip for a path, whose two ends say most.
func elide(path string, room int) string {
	if room = max(room, leastRoom); columns(path) <= room {
		return path
	}
	runes := []rune(path)
	head, tail := fitting(slices.All(runes), room/3), fitting(slices.Backward(runes), room-room/3-len(ellipsis))
	return string(runes[:head]) + ellipsis + string(runes[len(runes)-tail:])
}

// fitting returns how many of the first runes fit in a number of columns.
func fitting(runes iter.Seq2[int, rune], room int) (n int) {
	for _, r := range runes {
		if room -= columns(string(r)); room < 0 {
			break
		}
		n++
	}
	return n
}
