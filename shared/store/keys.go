package store

import (
	"encoding/binary"
	"errors"

	"smartconfig/shared/entry"
	"smartconfig/shared/objects"
)

// A key's first byte names its table. Ids in keys are 8 bytes, big-endian, and
// numbers in values are uvarints.
const (
	entryTable   = 'e' // id: the entry's line
	factTable    = 'f' // name: JSON
	headTable    = 'h' // path: newest id, kind, and the stamp if there is one
	countTable   = 'n' // (no more): the number of commits, merged from ones
	objectTable  = 'o' // hash: pack, offset, length
	setTable     = 's' // set: its last id
	tipTable     = 't' // (no more): see tip
	versionTable = 'v' // path, NUL, id: nothing, or the cause of the gap that starts there
	secretTable  = 'x' // hash of content that must never be stored: nothing
)

func idKey(table byte, id entry.ID) []byte {
	return binary.BigEndian.AppendUint64(append(make([]byte, 0, 9), table), uint64(id))
}

func nameKey(table byte, name string) []byte {
	return append(append(make([]byte, 0, len(name)+10), table), name...)
}

func hashKey(table byte, hash entry.Hash) []byte {
	return append(append(make([]byte, 0, 1+len(hash)), table), hash[:]...)
}

func versionKey(path string, id entry.ID) []byte {
	return binary.BigEndian.AppendUint64(append(nameKey(versionTable, path), 0), uint64(id))
}

// keyID returns the id that ends an entry, set or version key.
func keyID(key []byte) entry.ID { return entry.ID(binary.BigEndian.Uint64(key[len(key)-8:])) }

func encodeNumbers(numbers ...uint64) []byte {
	value := make([]byte, 0, 40)
	for _, n := range numbers {
		value = binary.AppendUvarint(value, n)
	}
	return value
}

var errValue = errors.New("a value in the index is malformed")

// decodeNumbers fills numbers from value. The first required must be there;
// those missing after them stay zero.
func decodeNumbers(value []byte, required int, numbers []uint64) error {
	for i := range numbers {
		if len(value) == 0 && i >= required {
			break
		}
		n, size := binary.Uvarint(value)
		if size <= 0 {
			return errValue
		}
		numbers[i] = n
		value = value[size:]
	}
	return nil
}

// Head is the index's note of a path's newest entry.
type Head struct {
	Path string
	ID   entry.ID // zero for a path without history
	Kind entry.Kind
	// Stamp, unless it is zero, is one that the path had while in that state.
	Stamp entry.Stamp
}

func (h Head) encode() []byte {
	s := h.Stamp
	if s == (entry.Stamp{}) {
		return encodeNumbers(uint64(h.ID), uint64(h.Kind))
	}
	return encodeNumbers(uint64(h.ID), uint64(h.Kind), s.Inode, uint64(s.Size), uint64(s.Changed), uint64(s.Changed-s.Modified))
}

func decodeHead(path string, value []byte) (Head, error) {
	var n [6]uint64
	if err := decodeNumbers(value, 2, n[:]); err != nil || n[1] > uint64(entry.Fingerprint) {
		return Head{}, errValue
	}
	stamp := entry.Stamp{Inode: n[2], Size: int64(n[3]), Changed: int64(n[4]), Modified: int64(n[4] - n[5])}
	return Head{Path: path, ID: entry.ID(n[0]), Kind: entry.Kind(n[1]), Stamp: stamp}, nil
}

func encodeLocation(at objects.Location) []byte {
	return encodeNumbers(uint64(at.Pack), uint64(at.Offset), uint64(at.Length))
}

func decodeLocation(value []byte) (objects.Location, error) {
	var n [3]uint64
	err := decodeNumbers(value, len(n), n[:])
	return objects.Location{Position: objects.Position{Pack: objects.PackID(n[0]), Offset: int64(n[1])}, Length: int64(n[2])}, err
}

// tip says how far the index has followed the packs.
type tip struct {
	sequence uint64           // of the newest commit
	last     entry.ID         // the highest id given out
	end      objects.Position // just after that commit's record
}

func (t tip) encode() []byte {
	return encodeNumbers(t.sequence, uint64(t.last), uint64(t.end.Pack), uint64(t.end.Offset))
}

func decodeTip(value []byte) (tip, error) {
	var n [4]uint64
	err := decodeNumbers(value, len(n), n[:])
	return tip{n[0], entry.ID(n[1]), objects.Position{Pack: objects.PackID(n[2]), Offset: int64(n[3])}}, err
}
