package objects

import (
	"fmt"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// FullPack is the size at which a new pack is started. It is also about the
// spare room that it takes to empty one.
const FullPack = 8 << 20

// Batch is a run of records that reach a pack together.
type Batch struct {
	start Position
	data  []byte
}

// Begin starts a batch of about size bytes that follows the last acknowledged
// record, which ends at after. If anything else lies there, the batch opens a
// new pack.
func (p *Packs) Begin(after Position, size int) *Batch {
	newest := after.Pack
	for id := range p.files {
		newest = max(newest, id)
	}
	endsThePacks := after.Offset != 0 && newest == after.Pack && p.Size(newest) == after.Offset
	if !endsThePacks || after.Offset >= FullPack {
		after = Position{Pack: newest + 1}
	}
	return &Batch{start: after, data: make([]byte, 0, size)}
}

// Add puts a frame in the batch and returns the record that it will be.
func (b *Batch) Add(frame Frame) Record {
	at := Location{b.Extent().End(), int64(frame.Len())}
	b.data = frame.appendRecord(b.data, at.Offset)
	return Record{Type: frame.typ, Hash: frame.hash, Size: frame.size, Location: at}
}

// Extent returns where the batch will lie.
func (b *Batch) Extent() Location { return Location{b.start, int64(len(b.data))} }

// Len returns the number of bytes in the batch.
func (b *Batch) Len() int { return len(b.data) }

// Append writes a batch and makes it durable. After a failure the Packs must be
// opened anew before the next batch.
func (p *Packs) Append(b *Batch) error {
	id := b.start.Pack
	if err := p.write(b.start, b.data); err != nil {
		return fmt.Errorf("append to %v: %w", id, err)
	}
	if _, held := p.files[id]; !held {
		return p.hold(id, id.String())
	}
	p.files[id].size += int64(len(b.data))
	return nil
}

// Resync makes durable a record that another process wrote but never
// acknowledged. It writes the bytes again, because after a failed fsync Linux
// keeps them readable in memory while no longer trying to write them out.
func (p *Packs) Resync(at Location) error {
	data, err := p.bytes(at)
	if err != nil {
		return fmt.Errorf("resync %v: %w", at.Pack, err)
	}
	if err := p.write(at.Position, data); err != nil {
		return fmt.Errorf("resync %v: %w", at.Pack, err)
	}
	return nil
}

// output is the one pack that is open for writing.
type output struct {
	id   PackID
	file vfs.File
}

func (o *output) close() {
	if o.file != nil {
		o.file.Close()
	}
	*o = output{}
}

func (p *Packs) write(at Position, data []byte) error {
	if p.out.id != at.Pack {
		p.out.close()
		file, err := p.fs.OpenReadWrite(p.path(at.Pack.String()), vfs.WriteCategoryUnspecified)
		if err != nil {
			return err
		}
		p.out = output{at.Pack, file}
	}
	if _, err := p.out.file.WriteAt(data, at.Offset); err != nil {
		return err
	}
	if err := p.out.file.SyncData(); err != nil {
		return err
	}
	if at.Offset == 0 {
		return SyncDir(p.fs, p.dir)
	}
	return nil
}

// SyncDir makes the names in a directory durable.
func SyncDir(filesystem vfs.FS, dir string) error {
	file, err := filesystem.OpenDir(dir)
	if err != nil {
		return err
	}
	defer file.Close()
	return file.Sync()
}
