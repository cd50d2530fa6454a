package storetest

import (
	"math/rand/v2"
	"sync"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"
	"golang.org/x/sys/unix"

	"smartconfig/shared/store"
)

// Fault is a way for a Disk to go wrong at one of its operations.
type Fault int

// The faults.
const (
	PowerCut     Fault = iota // all that was not synced is lost
	TornPowerCut              // a random half of it is
	Kill                      // the process stops, and all that it wrote stays
	Glitch                    // that one operation fails
	Full                      // every write fails from then on
	Faults                    // the number of faults
)

func (f Fault) String() string {
	return [...]string{"power cut", "torn power cut", "kill", "glitch", "full disk"}[f]
}

// Disk is a filesystem in memory, which knows what has been synced.
type Disk struct {
	dir string

	mu     sync.Mutex
	memory *vfs.MemFS
	random *rand.Rand
	fault  Fault
	fuse   int // operations until the fault; negative if there is none to come
	struck bool
	count  int
	wreck  *vfs.MemFS // what a power cut left
}

// NewDisk returns an empty disk for a home. Its locks stay in the real directory.
func NewDisk(dir string, seed uint64) *Disk {
	return &Disk{dir: dir, memory: vfs.NewCrashableMem(), random: rand.New(rand.NewPCG(seed, 1)), fuse: -1}
}

// Home returns the store on the disk, until the next Recover.
func (d *Disk) Home() store.Home {
	return store.Home{Dir: d.dir, FS: errorfs.Wrap(d.memory, errorfs.InjectorFunc(d.operate))}
}

// Clone returns a disk with the same files, all synced.
func (d *Disk) Clone() *Disk {
	clone := NewDisk(d.dir, d.random.Uint64())
	clone.memory = d.memory.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: 100, RNG: d.random})
	return clone
}

// Synced returns a disk with only what a power cut would leave of this one.
func (d *Disk) Synced() *Disk {
	synced := NewDisk(d.dir, 0)
	synced.memory = d.memory.CrashClone(vfs.CrashCloneCfg{})
	return synced
}

// SetRoom makes the disk report that much free space, until the next power cut.
func (d *Disk) SetRoom(room uint64) {
	d.memory.TestingSetDiskUsage(vfs.DiskUsage{AvailBytes: room, TotalBytes: 1 << 40})
}

// Arm makes a fault strike after that many more operations.
func (d *Disk) Arm(fault Fault, after int) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.fault = fault
	d.fuse = after
	d.count = 0
}

// Operations counts those since Arm, or since the disk was made.
func (d *Disk) Operations() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.count
}

// Recover makes the disk work again, with what the fault left on it, and
// reports whether the fault had struck. Nothing may be open.
func (d *Disk) Recover() (struck bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.wreck != nil {
		d.memory = d.wreck
	}
	struck = d.struck
	d.struck = false
	d.wreck = nil
	d.fuse = -1
	return struck
}

// CutPower drops all that is not synced. Nothing may be open.
func (d *Disk) CutPower() { d.memory = d.memory.CrashClone(vfs.CrashCloneCfg{}) }

func (d *Disk) operate(op errorfs.Op) error {
	if op.Kind == errorfs.OpGetDiskUsage {
		return nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	now := d.fuse == 0
	d.count++
	d.fuse = max(d.fuse-1, -1)
	d.struck = d.struck || now
	switch {
	case !d.struck, d.fault == Glitch && !now, d.fault == Full && op.Kind.ReadOrWrite() == errorfs.OpIsRead:
		return nil
	case d.fault == Full:
		return unix.ENOSPC
	case d.fault == Glitch:
		return unix.EIO
	case now && d.fault == PowerCut:
		d.wreck = d.memory.CrashClone(vfs.CrashCloneCfg{})
	case now && d.fault == TornPowerCut:
		d.wreck = d.memory.CrashClone(vfs.CrashCloneCfg{UnsyncedDataPercent: 50, RNG: d.random})
	}
	return errorfs.ErrInjected
}
