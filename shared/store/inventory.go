package store

import (
	"bytes"
	"slices"

	"smartconfig/shared/entry"
	"smartconfig/shared/objects"
)

// Inventory numbers a view's objects from zero. It takes 32 bytes for each, and
// answers far faster than the index when asked about them all.
type Inventory struct{ items []stocked }

type stocked struct {
	// Half a hash is still beyond any search for a collision, and a read checks the whole.
	prefix [16]byte
	pack   objects.PackID
	length uint32
	offset int64
}

// Inventory lists the view's objects. A writer's is out of date after its next commit.
func (v *View) Inventory() (*Inventory, error) {
	if v.inventory != nil {
		return v.inventory, nil
	}
	// Counting first saves the copies that a growing slice would leave behind.
	count := 0
	for _, err := range v.allObjects() {
		if err != nil {
			return nil, err
		}
		count++
	}
	items := make([]stocked, 0, count)
	for object, err := range v.allObjects() {
		if err != nil {
			return nil, err
		}
		items = append(items, stocked{[16]byte(object.Hash[:]), object.Pack, uint32(object.Length), object.Offset})
	}
	v.inventory = &Inventory{items}
	return v.inventory, nil
}

// Len returns the number of objects.
func (in *Inventory) Len() int { return len(in.items) }

// Find returns the number of the object that holds a state's content, if one does.
func (in *Inventory) Find(s entry.State) (object int, found bool) {
	if s.Kind != entry.File {
		return 0, false
	}
	return in.findHash(s.Hash)
}

func (in *Inventory) findHash(hash entry.Hash) (object int, found bool) {
	return slices.BinarySearchFunc(in.items, hash[:16], func(item stocked, prefix []byte) int {
		return bytes.Compare(item.prefix[:], prefix)
	})
}

// Size returns the bytes that an object takes in its pack.
func (in *Inventory) Size(object int) int64 { return int64(in.items[object].length) }

func (in *Inventory) location(object int) objects.Location {
	item := in.items[object]
	return objects.Location{Position: objects.Position{Pack: item.pack, Offset: item.offset}, Length: int64(item.length)}
}

// RunStarts returns, for each object of the inventory, the whole object that starts its run,
// which may be itself. A run takes the room of a whole version for as long as any of it is kept.
func (v *View) RunStarts() ([]int32, error) {
	in, err := v.Inventory()
	if err != nil {
		return nil, err
	}
	starts := make([]int32, in.Len())
	for object := range starts {
		starts[object] = int32(object)
	}
	for _, pack := range v.packs.IDs() {
		start := -1
		for record, err := range v.packs.ScanPack(pack) {
			if err != nil {
				// Going on would make versions seem larger, and a prune let go of more than it must.
				return nil, v.home.failed("read", err)
			}
			object, found := in.findHash(record.Hash)
			current := found && in.location(object) == record.Location
			switch {
			case record.Type == objects.Delta && current && start >= 0:
				starts[object] = int32(start)
			case record.Type == objects.Delta:
			case current:
				start = object
			default:
				start = -1
			}
		}
	}
	return starts, nil
}

// Size returns the bytes in the store's files, apart from its ballast.
func (v *View) Size() int64 { return v.packs.Total() + v.pinned.size() + v.OriginalsSize() }

// OriginalsSize returns the bytes in the damaged files that repairs have set aside.
func (v *View) OriginalsSize() (total int64) {
	filesystem := v.home.fs()
	dir := v.home.path(v.layout.dir(damagedDir))
	names, _ := filesystem.List(dir) // usually there is no such directory
	for _, name := range names {
		if info, err := filesystem.Stat(filesystem.PathJoin(dir, name)); err == nil {
			total += info.Size()
		}
	}
	return total
}

// Footprint estimates the bytes that an entry takes in a rewritten store,
// without its content: once in a pack and once in the index.
func Footprint(e *entry.Entry) int64 {
	const fixed = 210 // measured; mostly three copies of a hash, which do not compress
	size := fixed + int64(freeText(e))/2
	for _, x := range e.Xattrs {
		// Labels repeat, and compress to nothing. Any other attribute may be random bytes, which
		// quoting makes three times as long.
		if x.Name != entry.SELinuxLabel {
			size += 4 * int64(len(x.Name)+len(x.Value))
		}
	}
	return size
}

func freeText(e *entry.Entry) int {
	size := len(e.Path) + len(e.Target) + len(e.Message) + len(e.By.Package)
	for _, x := range e.Xattrs {
		size += len(x.Name) + len(x.Value)
	}
	return size
}
