package app

import (
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"smartconfig/analyzer/internal/bundle"
	"smartconfig/analyzer/internal/hint"
	"smartconfig/analyzer/internal/scratch"
	"smartconfig/analyzer/internal/seed"
	"smartconfig/shared/entry"
	"smartconfig/shared/machine"
	"smartconfig/shared/printable"
	"smartconfig/shared/store"
)

// Import makes the machine match an export file, which must have the given hash.
func (a *App) Import(file, sha256 string, request SeedRequest, sink SeedSink) (Seeded, error) {
	pinned, err := entry.ParseHash(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(sha256)), "sha256:"))
	if err != nil {
		return Seeded{}, hint.Usage(`--sha256 takes the 64 hexadecimal digits that "sc export" printed`)
	}
	s, err := a.beginSeeding(request, sink)
	if err != nil {
		return Seeded{}, err
	}
	source, err := bundle.Admit(file, pinned, a.Machine.Root.HostPath("/"))
	if errors.Is(err, bundle.ErrWrongHash) {
		return Seeded{}, hint.With(err, hint.Text(`take the hash from the "sc export" that wrote it, or copy the file again`))
	}
	if err != nil {
		return Seeded{}, err
	}
	defer source.Close()
	return s.place(source, seed.OriginOf(source, hex.EncodeToString(pinned[:])))
}

// Seed makes the machine match another's store, root or replica, at an entry or else at its newest.
func (a *App) Seed(from Source, at string, request SeedRequest, sink SeedSink) (Seeded, error) {
	last, ok := parseLast(at)
	if !ok {
		return Seeded{}, hint.Usage("--at takes the number of one of the source's entries")
	}
	s, err := a.beginSeeding(request, sink)
	if err != nil {
		return Seeded{}, err
	}
	other, err := a.openOther(from, last)
	if err != nil {
		return Seeded{}, err
	}
	defer other.close()
	if other.machine != nil && last == 0 {
		unrecorded, _ := seed.Unrecorded(other.machine, other.view) // Its history serves even if its files cannot be read.
		a.warnOfUnrecorded("seed", unrecorded, hint.Text(printable.Command("sc", "--root", from.Location, "snapshot")))
	}
	source, err := seed.Take(other.view, other.machine, last, s.options.Exclude, a.Machine)
	if err != nil {
		return Seeded{}, withSeedHint(err)
	}
	if from.Signer == "" && from.Host != "" && !strings.EqualFold(from.Host, source.Host) {
		return Seeded{}, fmt.Errorf("%s has the history of %q, not of %q", from.Location, source.Host, from.Host)
	}
	return s.place(source, seed.OriginOf(source, ""))
}

// otherMachine is the source of a seed.
type otherMachine struct {
	view *store.View
	// machine is nil unless the source is a root whose files are at hand.
	machine *machine.Machine
}

func (o otherMachine) close() {
	o.view.Close()
	if o.machine != nil {
		o.machine.Close()
	}
}

func (a *App) openOther(from Source, last entry.ID) (otherMachine, error) {
	home, isStore, err := seed.Sibling(from.Location, a.Machine)
	if err != nil {
		return otherMachine{}, err
	}
	if !isStore {
		view, err := a.readReplica(from, last)
		return otherMachine{view: view}, err
	}
	if from.Signer != "" {
		return otherMachine{}, hint.Usage("%s is a store, which is not signed: --signer is for a replica", from.Location)
	}
	view, err := home.Read()
	if err != nil {
		return otherMachine{}, err
	}
	other := otherMachine{view: view}
	if home.Dir != from.Location {
		other.machine, _ = machine.Open(from.Location, "") // Its history serves without it.
	}
	return other, nil
}

// readReplica pulls a history into scratch space, which is gone by the time that
// this returns: a view holds its files open.
func (a *App) readReplica(from Source, last entry.ID) (*store.View, error) {
	if from.Signer == "" {
		return nil, refuseUnsigned(from.Location)
	}
	var view *store.View
	err := scratch.With(func(dir string) error {
		home := store.Home{Dir: filepath.Join(dir, "home")}
		_, err := a.pullInto(home, from, last, defaultPullLimit)
		if err != nil {
			return err
		}
		view, err = home.Read()
		return err
	})
	return view, err
}

func refuseUnsigned(location string) error {
	if _, err := os.Stat(location); err != nil && !strings.Contains(location, "://") {
		return hint.With(err, hint.Text("give --from another machine's root, its store or a replica"))
	}
	err := hint.Usage("%s is no store, and a replica is trusted only with its machine's public key", location)
	return hint.With(err, hint.Text(`for a replica, add --signer sc1..., as "sc push" printed it; for a file, use "sc import"`))
}
