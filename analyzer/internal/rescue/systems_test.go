package rescue

import (
	"context"
	"fmt"
	"io"
	"testing"

	"smartconfig/analyzer/internal/disks"
)

// typist is a Screen that answers each question with its next line.
type typist struct {
	Screen
	lines []string
}

func (*typist) Systems([]*disks.System) {}

func (t *typist) Ask(context.Context, string) (string, error) {
	if len(t.lines) == 0 {
		return "", io.EOF
	}
	line := t.lines[0]
	t.lines = t.lines[1:]
	return line, nil
}

func TestOneOfSeveralSystemsIsNeverGuessed(t *testing.T) {
	all := []*disks.System{
		{Device: "/dev/sda1", Host: "web"},
		{Device: "/dev/sdb1", Host: "web"},
		{Device: "/dev/sdc1", Host: "db"},
		{Device: "/dev/sdd1"},
	}
	asked := Options{Interactive: true}
	for name, c := range map[string]struct {
		systems []*disks.System
		options Options
		typed   []string
		want    string // the device, or else the error
	}{
		"the only one":           {all[:1], Options{}, nil, "/dev/sda1"},
		"not the only one":       {all[:1], Options{System: "db"}, nil, "db names 0 of the installed systems"},
		"by number":              {all, Options{System: "2"}, nil, "/dev/sdb1"},
		"by device":              {all, Options{System: "/dev/sdd1"}, nil, "/dev/sdd1"},
		"by host":                {all, Options{System: "db"}, nil, "/dev/sdc1"},
		"by a host that two use": {all, Options{System: "web"}, nil, "web names 2 of the installed systems"},
		"nobody to ask":          {all, Options{Yes: true}, nil, "found 4 installed systems"},
		"asked until it is one":  {all, asked, []string{"", "0", "5", "web", "3"}, "/dev/sdc1"},
		"quit":                   {all, asked, []string{"q"}, "<nil>"},
		"the input ends":         {all, asked, nil, "interrupted"},
	} {
		s := &session{Options: c.options, screen: &typist{lines: c.typed}, interrupted: t.Context()}
		system, err := s.chooseSystem(c.systems)
		got := fmt.Sprint(err)
		if system != nil {
			got = system.Device
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
