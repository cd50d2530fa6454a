package store

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/cockroachdb/pebble/v2"

	"smartconfig/shared/entry"
	"smartconfig/shared/objects"
)

// commit is one atomic change to the store. In a pack it is text:
//
//	(an empty line, since the content before it may lack a newline)
//	commit SEQUENCE LAST-ID
//	object SHA256 PACK OFFSET LENGTH     for each object that it added
//	id=...                               each entry; see entry.AppendLine
//	fact "NAME" JSON                     or, to drop it, only the name
type commit struct {
	sequence uint64
	last     entry.ID
	objects  []objects.Record
	entries  []entry.Entry
	facts    []FactUpdate

	lines  [][]byte         // of the entries, as encoded or parsed
	stamps []entry.Stamp    // of the entries, if known; kept only in the index
	extent objects.Location // from its first object to the end of its own record
}

func (c *commit) encode() []byte {
	text := fmt.Appendf(make([]byte, 0, 64+384*len(c.entries)), "\ncommit %d %d\n", c.sequence, c.last)
	c.lines = make([][]byte, len(c.entries))
	added := c.objects
	for i := range c.entries {
		// Next to the entry that has it, an object's hash compresses to nothing.
		if len(added) > 0 && added[0].Hash == c.entries[i].Hash {
			text, added = appendObjectLine(text, added[0]), added[1:]
		}
		start := len(text)
		text = append(c.entries[i].AppendLine(text), '\n')
		c.lines[i] = text[start : len(text)-1]
	}
	for _, object := range added {
		text = appendObjectLine(text, object)
	}
	for _, fact := range c.facts {
		text = append(strconv.AppendQuote(append(text, "fact "...), fact.name), ' ')
		text = append(append(text, fact.value...), '\n')
	}
	return text
}

func appendObjectLine(text []byte, object objects.Record) []byte {
	text = hex.AppendEncode(append(text, "object "...), object.Hash[:])
	return fmt.Appendf(text, " %v %d %d\n", object.Pack, object.Offset, object.Length)
}

// parseCommit reads the text of the commit record at a location.
func parseCommit(text []byte, at objects.Location) (*commit, error) {
	c := &commit{extent: at}
	for line := range bytes.Lines(text) {
		if err := c.parseLine(bytes.TrimSuffix(line, []byte("\n"))); err != nil {
			return nil, fmt.Errorf("commit in %v at byte %d: %w", at.Pack, at.Offset, err)
		}
	}
	if c.sequence == 0 {
		return nil, fmt.Errorf("commit in %v at byte %d has no number", at.Pack, at.Offset)
	}
	if len(c.objects) > 0 {
		c.extent.Offset = c.objects[0].Offset
		c.extent.Length = at.End().Offset - c.extent.Offset
	}
	return c, nil
}

func (c *commit) parseLine(line []byte) error {
	text := string(line)
	switch word, rest, _ := strings.Cut(text, " "); word {
	case "":
		return nil
	case "commit":
		_, err := fmt.Sscanf(rest, "%d %d", &c.sequence, &c.last)
		return err
	case "object":
		object, err := parseObjectLine(rest)
		c.objects = append(c.objects, object)
		return err
	case "fact":
		fact, err := parseFactLine(rest)
		c.facts = append(c.facts, fact)
		return err
	default:
		e, err := entry.ParseLine(text)
		c.entries, c.lines = append(c.entries, e), append(c.lines, line)
		return err
	}
}

func parseObjectLine(text string) (objects.Record, error) {
	errLine := errors.New("malformed object line")
	fields := strings.Split(text, " ")
	if len(fields) != 4 {
		return objects.Record{}, errLine
	}
	hash, hashErr := entry.ParseHash(fields[0])
	pack, isPack := objects.ParsePackID(fields[1])
	offset, offsetErr := strconv.ParseInt(fields[2], 10, 64)
	length, lengthErr := strconv.ParseInt(fields[3], 10, 64)
	if !isPack || errors.Join(hashErr, offsetErr, lengthErr) != nil {
		return objects.Record{}, errLine
	}
	at := objects.Location{Position: objects.Position{Pack: pack, Offset: offset}, Length: length}
	return objects.Record{Type: objects.Object, Hash: hash, Location: at}, nil
}

func parseFactLine(text string) (FactUpdate, error) {
	literal, err := strconv.QuotedPrefix(text)
	if err != nil {
		return FactUpdate{}, errors.New("malformed fact line")
	}
	name, err := strconv.Unquote(literal)
	return FactUpdate{name: name, value: []byte(strings.TrimPrefix(text[len(literal):], " "))}, err
}

func (c *commit) tip() tip { return tip{c.sequence, c.last, c.extent.End()} }

// index adds to a batch every key that the commit implies. Nothing else
// decides what the index holds, so a replay cannot differ from the original.
func (c *commit) index(batch *pebble.Batch) (err error) {
	set := func(key, value []byte) {
		if err == nil {
			err = batch.Set(key, value, nil)
		}
	}
	// Table by table, the keys are nearly sorted already.
	for i := range c.entries {
		set(idKey(entryTable, c.entries[i].ID), c.lines[i])
	}
	for i := range c.entries {
		e := &c.entries[i]
		head := Head{ID: e.ID, Kind: e.Kind}
		if c.stamps != nil {
			head.Stamp = c.stamps[i]
		}
		set(nameKey(headTable, e.Path), head.encode())
	}
	for _, object := range c.objects {
		set(hashKey(objectTable, object.Hash), encodeLocation(object.Location))
	}
	for i := range c.entries {
		e := &c.entries[i]
		set(versionKey(e.Path, e.ID), nil)
		if i+1 == len(c.entries) || c.entries[i+1].Set != e.Set {
			set(idKey(setTable, entry.ID(e.Set)), encodeNumbers(uint64(e.ID)))
		}
		if marksSecret(e.State) {
			set(hashKey(secretTable, e.Hash), nil)
		}
	}
	for _, fact := range c.facts {
		if len(fact.value) > 0 {
			set(nameKey(factTable, fact.name), fact.value)
		} else if err == nil {
			err = batch.Delete(nameKey(factTable, fact.name), nil)
		}
	}
	set([]byte{tipTable}, c.tip().encode())
	return errors.Join(err, batch.Merge([]byte{countTable}, encodeNumbers(1), nil))
}
