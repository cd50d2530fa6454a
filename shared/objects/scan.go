package objects

import (
	"bytes"
	"iter"
)

// Scan yields every record from a position on, having verified only its header.
// Bytes that are no record come as one of type Unreadable, and the scan goes on
// with the next sound header.
func (p *Packs) Scan(from Position) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		for _, id := range p.IDs() {
			at := Position{Pack: id}
			if id < from.Pack {
				continue
			} else if id == from.Pack {
				at = from
			}
			for at.Offset < p.Size(id) {
				record, err := p.next(at)
				if !yield(record, err) || err != nil {
					return
				}
				at = record.End()
			}
		}
	}
}

func (p *Packs) next(at Position) (Record, error) {
	record, ok, err := p.recordAt(at)
	if ok || err != nil {
		return record, err
	}
	sound, err := p.resynchronize(Position{at.Pack, at.Offset + 1})
	return Record{Type: Unreadable, Location: Location{at, sound - at.Offset}}, err
}

// recordAt reports whether a whole record starts at a position.
func (p *Packs) recordAt(at Position) (record Record, ok bool, err error) {
	left := p.Size(at.Pack) - at.Offset
	header, err := p.bytes(Location{at, min(HeaderSize, left)})
	if err != nil {
		return Record{}, false, err
	}
	record, ok = parseHeader(header, at)
	return record, ok && record.Length <= left, nil
}

// resynchronize returns the offset of the next record, or of the pack's end.
func (p *Packs) resynchronize(at Position) (int64, error) {
	const stride = 64 << 10
	size := p.Size(at.Pack)
	for ; at.Offset < size; at.Offset += stride {
		window, err := p.bytes(Location{at, min(stride+HeaderSize, size-at.Offset)})
		if err != nil {
			return 0, err
		}
		for start := 0; ; start++ {
			found := bytes.Index(window[start:], []byte(magic))
			if found < 0 {
				break
			}
			start += found
			candidate := Position{at.Pack, at.Offset + int64(start)}
			if record, ok := parseHeader(window[start:], candidate); ok && record.End().Offset <= size {
				return candidate.Offset, nil
			}
		}
	}
	return size, nil
}
