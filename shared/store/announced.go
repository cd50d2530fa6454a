package store

import (
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"

	"github.com/cockroachdb/pebble/v2/vfs"

	"smartconfig/shared/entry"
)

// The announced file is a third witness to the highest id given out, for when
// the index and the packs have both lost their ends. It is written after the
// commit is durable and never synced, so it can lag but never lead.

func announcedLine(last entry.ID) string {
	digits := fmt.Sprintf("%020d", uint64(last))
	return fmt.Sprintf("%s %08x\n", digits, crc32.ChecksumIEEE([]byte(digits)))
}

// announce writes the announced file. That is only a precaution, so a failure is ignored.
func (h Home) announce(last entry.ID) {
	file, err := h.fs().OpenReadWrite(h.path(announcedFile), vfs.WriteCategoryUnspecified)
	if err != nil {
		return
	}
	defer file.Close()
	_, _ = file.WriteAt([]byte(announcedLine(last)), 0)
}

// announced returns zero if the file cannot say.
func (h Home) announced() entry.ID {
	line, _ := h.readSmallFile(announcedFile)
	return parseAnnounced(line)
}

func parseAnnounced(line string) entry.ID {
	digits, _, _ := strings.Cut(line, " ")
	last, err := strconv.ParseUint(digits, 10, 63)
	if err != nil || line != announcedLine(entry.ID(last)) {
		return 0
	}
	return entry.ID(last)
}
