package store

import (
	"bytes"
	"encoding/json"
	"fmt"
	"iter"
	"strconv"
	"strings"
)

// Fact names something that the store keeps beside its entries, as JSON of type
// T. Facts change in commits, so they are as durable as entries are. It comes from
// DeclareFact, or from a Facts.
type Fact[T any] struct{ name string }

// Name returns the name under which the fact is stored.
func (f Fact[T]) Name() string { return f.name }

// FactUpdate is a change to one fact, for a Batch.
type FactUpdate struct {
	name  string
	value []byte // empty to drop the fact
}

// RawFact returns the update that sets a fact of any type, as AllFacts gave it.
func RawFact(name string, value []byte) (FactUpdate, error) {
	var line bytes.Buffer
	if err := json.Compact(&line, value); err != nil {
		return FactUpdate{}, fmt.Errorf("fact %.40q is not JSON", name)
	}
	return FactUpdate{name: name, value: line.Bytes()}, nil
}

// Name returns the name of the fact.
func (u FactUpdate) Name() string { return u.name }

// Value returns the fact's JSON, on one line.
func (u FactUpdate) Value() []byte { return u.value }

// Get returns the fact's value, or the zero T if it is not set.
func (f Fact[T]) Get(v *View) (value T, ok bool, err error) {
	text, err := v.lookup(nameKey(factTable, f.name))
	if err != nil || text == nil {
		return value, false, err
	}
	if err := json.Unmarshal(text, &value); err != nil {
		return value, false, v.home.damaged(fmt.Errorf("fact %q: %w", f.name, err))
	}
	return value, true, nil
}

// Put returns the update that sets the fact.
func (f Fact[T]) Put(value T) FactUpdate {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err) // T is a plain struct, chosen at compile time
	}
	return FactUpdate{name: f.name, value: text}
}

// Drop returns the update that unsets the fact.
func (f Fact[T]) Drop() FactUpdate { return FactUpdate{name: f.name} }

// Facts is a family of facts of one type, told apart by a key. It comes from DeclareFacts.
type Facts[T any] struct{ prefix string }

// Keyed returns one of the family.
func (f Facts[T]) Keyed(key string) Fact[T] { return Fact[T]{name: f.prefix + key} }

// Numbered returns one of a family whose keys sort as numbers.
func (f Facts[T]) Numbered(n uint64) Fact[T] { return f.Keyed(fmt.Sprintf("%020d", n)) }

func (f Facts[T]) includes(update FactUpdate) bool {
	return strings.HasPrefix(update.name, f.prefix)
}

// All yields the family's values in the order of their keys.
func (f Facts[T]) All(v *View, order Order) iter.Seq2[T, error] {
	after := strings.TrimSuffix(f.prefix, "/") + string('/'+1)
	return walk(v, nameKey(factTable, f.prefix), nameKey(factTable, after), order,
		func(_, text []byte) (value T, err error) {
			err = json.Unmarshal(text, &value)
			return value, err
		})
}

// AllFacts returns every fact, as the update that would set it.
func (v *View) AllFacts() ([]FactUpdate, error) {
	var all []FactUpdate
	for fact, err := range walkTable(v, factTable, func(key, value []byte) (FactUpdate, error) {
		return FactUpdate{name: string(key[1:]), value: bytes.Clone(value)}, nil
	}) {
		if err != nil {
			return nil, err
		}
		all = append(all, fact)
	}
	return all, nil
}

// Text is a string of any bytes in a fact. JSON by itself would replace those
// that are not UTF-8, so they are kept as the escapes of a Go string literal.
type Text string

// MarshalText implements encoding.TextMarshaler.
func (t Text) MarshalText() ([]byte, error) {
	literal := strconv.AppendQuote(nil, string(t))
	return literal[1 : len(literal)-1], nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (t *Text) UnmarshalText(escaped []byte) error {
	text, err := strconv.Unquote(`"` + string(escaped) + `"`)
	*t = Text(text)
	return err
}

// Paths is a list of paths in a fact, each kept as a Text.
type Paths []string

// MarshalJSON implements json.Marshaler.
func (p Paths) MarshalJSON() ([]byte, error) { return json.Marshal(convert[Text](p)) }

// UnmarshalJSON implements json.Unmarshaler.
func (p *Paths) UnmarshalJSON(data []byte) error {
	var texts []Text
	err := json.Unmarshal(data, &texts)
	*p = convert[string](texts)
	return err
}

func convert[To, From ~string](from []From) []To {
	to := make([]To, len(from))
	for i, text := range from {
		to[i] = To(text)
	}
	return to
}
