package piece

import (
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"smartconfig/analyzer/internal/address"
	"smartconfig/shared/entry"
)

// ID is the first half of the SHA-256 of a piece's bytes.
type ID [16]byte

func (id ID) String() string { return hex.EncodeToString(id[:]) }

// Short returns enough of the id to pick a piece among one host's.
func (id ID) Short() string { return id.String()[:10] }

// MarshalText implements encoding.TextMarshaler.
func (id ID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (id *ID) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(id)) {
		return errors.New("not a piece's id")
	}
	_, err := hex.Decode(id[:], text)
	return err
}

// Chain names a run of pieces that holds a history from its start.
type Chain struct {
	Host    string `json:"host"`
	Lineage string `json:"lineage"`
	// Start is the time at which the chain was begun, and some random letters.
	Start string `json:"start"`
}

// Dir returns the directory of the chain's pieces.
func (c Chain) Dir() string { return c.LineageDir() + "/" + c.Start }

// LineageDir returns the directory of all the chains with this one's host and lineage.
func (c Chain) LineageDir() string { return c.Host + "/" + c.Lineage }

// StartDate returns the day on which the chain was begun, as digits that sort by time.
func (c Chain) StartDate() string {
	date, _, _ := strings.Cut(c.Start, "-")
	return date
}

// Place is where a piece belongs.
type Place struct {
	Chain
	// Number counts from 1. Parent is the piece before, or zero.
	Number uint64 `json:"number"`
	Parent ID     `json:"parent,omitzero"`
	// Last is the highest entry id that the chain accounts for with this piece.
	Last entry.ID `json:"last"`
}

// Name says all that is needed to put pieces in order without reading them. It
// depends on every byte of the piece, so no two writers can overwrite each other.
type Name struct {
	Place
	ID ID `json:"id"`
}

const suffix = ".piece"

func (n Name) String() string {
	return fmt.Sprintf("%s-%d-%v-%v%s", n.NumberPrefix(), n.Last, n.Parent, n.ID, suffix)
}

// NumberPrefix returns what the name of any piece with this chain and number
// starts with. It sorts before those, and after the names of earlier pieces.
func (p Place) NumberPrefix() string { return fmt.Sprintf("%s/%08d", p.Dir(), p.Number) }

// ParseName is the reverse of Name.String.
func ParseName(text string) (n Name, ok bool) {
	parts := strings.Split(text, "/")
	if len(parts) != 4 || !address.ValidWord(parts[0]) || !address.ValidWord(parts[1]) || !address.ValidWord(parts[2]) {
		return n, false
	}
	fields := strings.Split(strings.TrimSuffix(parts[3], suffix), "-")
	if len(fields) != 4 {
		return n, false
	}
	number, numberErr := strconv.ParseUint(fields[0], 10, 62)
	last, lastErr := strconv.ParseUint(fields[1], 10, 62)
	n.Place = Place{Chain: Chain{parts[0], parts[1], parts[2]}, Number: number, Last: entry.ID(last)}
	err := errors.Join(numberErr, lastErr, n.Parent.UnmarshalText([]byte(fields[2])), n.ID.UnmarshalText([]byte(fields[3])))
	return n, err == nil && number > 0 && n.String() == text
}
