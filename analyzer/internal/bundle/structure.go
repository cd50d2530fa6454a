package bundle

import (
	"errors"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"smartconfig/shared/accounts"
	"smartconfig/shared/entry"
	"smartconfig/shared/scan"
	"smartconfig/shared/scope"
	"smartconfig/shared/sysroot"
)

// The limits. Besides these, a file is no larger than one that history stores.
const (
	MaxUnpacked = 1 << 30
	MaxPaths    = 100_000
	// maxText bounds all of an export file that is not content, and so the memory that reading it takes.
	maxText = 32 << 20
	// maxLine has room for the most attributes that are recorded, with every byte escaped.
	maxLine = 5 * sysroot.MaxXattrBytes
)

// The kernel's own limits (linux/limits.h).
const maxPath, maxName, maxXattrValue = 4095, 255, 64 << 10

// ErrMalformed marks a bundle that no sound machine could have given.
var ErrMalformed = errors.New("malformed")

// CheckSize refuses an unpacked size above the limit, or above the free space at a host path.
func CheckSize(unpacked int64, host string) error {
	if unpacked > MaxUnpacked {
		return fmt.Errorf("it unpacks to %s, over the limit of %s", byteSize(unpacked), byteSize(MaxUnpacked))
	}
	volume, err := sysroot.VolumeAt(host)
	if err != nil {
		return err
	}
	if volume.Total > 0 && unpacked > volume.Available {
		return fmt.Errorf("it unpacks to %s, and %s has only %s free", byteSize(unpacked), host, byteSize(volume.Available))
	}
	return nil
}

func byteSize(n int64) string { return humanize.IBytes(uint64(n)) }

// add appends an item, if it is sound and belongs after the last.
func (b *Bundle) add(it Item) error {
	if len(b.Items) == MaxPaths {
		return fmt.Errorf("it has more than the limit of %d paths", MaxPaths)
	}
	if err := b.checkItem(&it); err != nil {
		return fmt.Errorf("%w: %.200q: %w", ErrMalformed, it.Path, err)
	}
	it.Target = strings.Clone(it.Target) // or it keeps the whole line that it was read from
	b.Items = append(b.Items, it)
	return nil
}

func (b *Bundle) checkItem(it *Item) error {
	if err := checkPath(it.Path); err != nil {
		return err
	}
	if err := b.checkPlace(it.Path); err != nil {
		return err
	}
	if it.Mark == Shared || it.Mark == Local {
		return checkState(it.State)
	}
	return nil
}

func checkPath(name string) error {
	switch {
	case !path.IsAbs(name) || name == "/" || path.Clean(name) != name || strings.ContainsRune(name, 0):
		return errors.New("it is not a plain, absolute path")
	case len(name) > maxPath || strings.Count(name, "/") > scan.DefaultLimits.Depth+1:
		return errors.New("the path is too long")
	}
	for part := range strings.SplitSeq(name, "/") {
		if len(part) > maxName {
			return errors.New("a name in it is too long")
		}
	}
	return nil
}

func (b *Bundle) checkPlace(path string) error {
	if len(b.Items) > 0 && path <= b.Items[len(b.Items)-1].Path {
		return errors.New("it is repeated or out of order")
	}
	for dir := range entry.Above(path) {
		above := b.Item(dir)
		if above == nil {
			continue
		}
		if above.Kind != entry.Dir {
			return fmt.Errorf("it lies below %.200q, which is not a directory", dir)
		}
		break
	}
	return nil
}

func checkState(s entry.State) error {
	const linkMode = 0o777
	isFile := s.Kind == entry.File
	isLink := s.Kind == entry.Link
	hasContent := s.Size != 0 || s.Hash != entry.Hash{}
	hasModeOrFlags := s.Flags != 0 || s.Mode != linkMode
	soundTarget := s.Target != "" && len(s.Target) <= maxPath && !strings.ContainsRune(s.Target, 0)
	switch {
	case !isFile && !isLink && s.Kind != entry.Dir:
		return errors.New("it is no file, link or directory")
	case s.Withheld != "", !isFile && hasContent, !isLink && s.Target != "", isLink && hasModeOrFlags:
		return fmt.Errorf("it has a field that no %v has", s.Kind)
	case isLink && !soundTarget:
		return errors.New("no link can have its target")
	case s.Size > scan.DefaultLimits.Content:
		return fmt.Errorf("it is over the limit of %s a file", byteSize(scan.DefaultLimits.Content))
	}
	var total int
	var last string
	for _, x := range s.Xattrs {
		total += len(x.Name) + len(x.Value)
		if x.Name <= last || len(x.Name) > maxName || len(x.Value) > maxXattrValue || total > sysroot.MaxXattrBytes {
			return errors.New("no file can have its attributes")
		}
		last = x.Name
	}
	_, err := accounts.Renumber(s.Metadata, func(owner accounts.Owner) (uint32, error) {
		if owner.ID == math.MaxUint32 { // chown takes this for "leave it"
			return 0, fmt.Errorf("no %s can have its id", owner.Class)
		}
		return owner.ID, nil
	})
	return err
}

// complete checks what can be judged only once every item is there.
func (b *Bundle) complete() (err error) {
	b.Rules, err = scope.New(scope.Inputs{Default: b.defaultID, Override: []byte(b.override)})
	if err != nil {
		return fmt.Errorf("%w: its scope rules: %w", ErrMalformed, err)
	}
	slices.Sort(b.Unseen)
	b.Unseen = slices.Compact(b.Unseen)
	configured := slices.ContainsFunc(b.Items, func(it Item) bool { return it.Kind == entry.File && entry.Within(it.Path, "/etc") })
	if etc := b.Item("/etc"); etc == nil || etc.Kind != entry.Dir || !configured {
		return errors.New("it holds no configuration: there is no file in its /etc")
	}
	return nil
}
