package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"

	"github.com/dustin/go-humanize"

	"smartconfig/analyzer/internal/disks"
	"smartconfig/shared/printable"
)

type systemJSON struct {
	Number  int    `json:"number"`
	Device  string `json:"device"`
	Type    string `json:"type"`
	Size    uint64 `json:"size"`
	Release string `json:"release,omitempty"`
	Host    string `json:"host,omitempty"`
}

// findSystem returns nil if there is nothing more to do.
func (r *rescue) findSystem() (*disks.System, error) {
	if r.asking {
		r.remark("Looking for installed systems...")
	}
	systems, err := r.disks.Find(r.interrupted)
	switch {
	case err != nil:
		return nil, err
	case len(systems) == 0:
		return nil, hinted{errors.New("found no installed system"), r.mountHint()}
	case r.List:
		r.listSystems(systems)
		return nil, nil
	case r.System != "":
		return r.namedSystem(systems, r.System)
	case len(systems) == 1:
		return systems[0], nil
	}
	r.listSystems(systems)
	if !r.asking {
		return nil, hinted{fmt.Errorf("found %d installed systems", len(systems)), r.again("--system=1") + "  # or another number"}
	}
	for {
		answer, err := r.ask("Which one? Type its number, or q to quit:")
		if err != nil || answer == "q" {
			return nil, err
		} else if system, err := r.namedSystem(systems, answer); err == nil {
			return system, nil
		}
	}
}

func (r *rescue) namedSystem(systems []*disks.System, name string) (*disks.System, error) {
	var named []*disks.System
	for i, system := range systems {
		if name == strconv.Itoa(i+1) || name == system.Device || name == system.Host && name != "" {
			named = append(named, system)
		}
	}
	if len(named) != 1 {
		return nil, hinted{fmt.Errorf("%s names %d of the installed systems", name, len(named)), printable.Command(append([]string{"sc", "rescue", "--list"}, r.Devices...)...)}
	}
	return named[0], nil
}

func (r *rescue) listSystems(systems []*disks.System) {
	for i, s := range systems {
		if r.JSON {
			printJSON(r.out, systemJSON{i + 1, s.Device, s.Type, s.Size, s.Release, s.Host})
		} else {
			r.out.line("  %s  %s, %s %s", r.out.paint(bold, strconv.Itoa(i+1)), printable.Line(describeSystem(s)), humanize.Bytes(s.Size), s.Type)
		}
	}
}

func describeSystem(s *disks.System) string {
	return fmt.Sprintf("%s (%s) on %s", cmp.Or(s.Host, "a system"), cmp.Or(s.Release, "unknown release"), s.Device)
}

func (r *rescue) passphrase(device string, attempt int) ([]byte, error) {
	switch {
	case r.KeyFile != "" && attempt == 1:
		return os.ReadFile(r.KeyFile)
	case attempt > 1:
		r.remark("That does not open %s. Is the keyboard's layout the right one?", device)
	}
	if !r.asking {
		return nil, nil
	}
	return r.askSecret("Passphrase for " + printable.Line(device) + " (Enter skips it):")
}
