package scratch

import (
	"bytes"
	"encoding/json"
	"fmt"
)

// An Entry is the part of a line of "sc log --json" that the scripts look at.
type Entry struct {
	ID   int    `json:"id"`
	Path string `json:"path"`
	Kind string `json:"kind"`
	By   struct {
		Program string `json:"program"`
	} `json:"by"`
}

// ParseLog returns the entries that "sc log --json" printed, newest first.
func ParseLog(output []byte) ([]Entry, error) {
	var entries []Entry
	for line := range bytes.Lines(output) {
		var entry Entry
		if err := json.Unmarshal(line, &entry); err != nil {
			return nil, fmt.Errorf("parse log line %q: %w", line, err)
		}
		// Lines without an id describe gaps in the history.
		if entry.ID != 0 {
			entries = append(entries, entry)
		}
	}
	return entries, nil
}
