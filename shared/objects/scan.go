package objects

import (
	"iter"
)

// block is the unit in which a disk fails, and so in which a scan gives up.
const block = 4 << 10

// Scan yields every record from a position on, having verified only its header.
// Bytes that are no record come as one of type Unreadable, with the error if
// reading them failed, and the scan can go on with the next sound header.
// Retired packs are passed over.
func (p *Packs) Scan(from Position) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		for _, id := range p.IDs() {
			at := Position{Pack: id}
			if id == from.Pack {
				at = from
			}
			if id < from.Pack || p.retired(id) {
				continue
			}
			if !p.scanPack(at, yield) {
				return
			}
		}
	}
}

// ScanPack is Scan for one whole pack, retired or not.
func (p *Packs) ScanPack(id PackID) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) { p.scanPack(Position{Pack: id}, yield) }
}

func (p *Packs) scanPack(at Position, yield func(Record, error) bool) bool {
	for at.Offset < p.Size(at.Pack) {
		record, err := p.next(at)
		if !yield(record, err) {
			return false
		}
		at = record.End()
	}
	return true
}

// next returns the record at a position, or else the unreadable bytes from there on.
func (p *Packs) next(at Position) (Record, error) {
	record, ok, err := p.recordAt(at)
	if err != nil {
		return unreadable(at, p.blockEnd(at)), err
	}
	if ok {
		return record, nil
	}
	end, err := p.resynchronize(Position{at.Pack, at.Offset + 1})
	return unreadable(at, end), err
}

func unreadable(start Position, end int64) Record {
	return Record{Type: Unreadable, Location: Location{start, end - start.Offset}}
}

func (p *Packs) blockEnd(at Position) int64 {
	return min(at.Offset-at.Offset%block+block, p.Size(at.Pack))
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

// resynchronize returns the offset of the next record or of the pack's end, or
// with an error, that of the end of the block which it had reached.
func (p *Packs) resynchronize(at Position) (int64, error) {
	for ; at.Offset < p.Size(at.Pack); at.Offset = p.blockEnd(at) {
		window, err := p.bytes(Location{at, p.blockEnd(at) - at.Offset})
		if err != nil {
			return p.blockEnd(at), err
		}
		for start := range window {
			if !mayStartRecord(window[start:]) {
				continue
			}
			candidate := Position{at.Pack, at.Offset + int64(start)}
			_, ok, err := p.recordAt(candidate)
			if err != nil {
				return p.blockEnd(at), err
			}
			if ok {
				return candidate.Offset, nil
			}
		}
	}
	return p.Size(at.Pack), nil
}

// mayStartRecord reports whether the rest of a block starts with the magic number,
// or with as much of it as fits, since it may run on into the next block.
func mayStartRecord(rest []byte) bool {
	n := min(len(rest), len(magic))
	return string(rest[:n]) == magic[:n]
}
