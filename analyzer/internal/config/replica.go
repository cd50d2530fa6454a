package config

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"smartconfig/analyzer/internal/address"
	"smartconfig/analyzer/internal/keys"
)

// Replica says where history is pushed after each change, and who can read it there.
type Replica struct {
	Destination Destination      `toml:"destination" example:"\"https://SERVER/BUCKET/PREFIX\""`
	Recipients  []keys.Recipient `toml:"recipients" example:"[\"age1...\", \"age1...\"]"`
	Plaintext   bool             `toml:"plaintext" example:"true"`
	Host        Word             `toml:"host" example:"\"web1\""`
	Region      Word             `toml:"region" example:"\"eu-west-1\""`
}

func (r Replica) check() error {
	switch {
	case slices.Contains(r.Recipients, keys.Recipient{}): // a table where a key should be
		return errors.New(settingNamed("recipients").advice())
	case r.Plaintext && len(r.Recipients) > 0:
		return errors.New("a replica has recipients or is plaintext, not both")
	case r.Destination.IsSet() && !r.Plaintext && len(r.Recipients) == 0:
		return errors.New(`a replica needs recipients = ["age1..."], or plaintext = true`)
	}
	return nil
}

// Destination is a bucket, or a directory of the machine's.
type Destination struct{ Location address.Location }

// IsSet reports whether there is a destination.
func (d Destination) IsSet() bool { return d != Destination{} }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Destination) UnmarshalText(text []byte) (err error) {
	d.Location, err = address.Parse(strings.TrimSpace(string(text)), "")
	if err != nil {
		return err
	}
	if d.Location.Dir != "" && !path.IsAbs(d.Location.Dir) {
		return errors.New("a destination starts with / or https://")
	}
	return nil
}

// Word is the name of a host or a region, in lower case.
type Word struct{ Text string }

// UnmarshalText implements encoding.TextUnmarshaler.
func (w *Word) UnmarshalText(text []byte) error {
	w.Text = strings.ToLower(strings.TrimSpace(string(text)))
	if !address.ValidWord(w.Text) {
		return fmt.Errorf("%.40q is not a name of letters, digits, dots and dashes", text)
	}
	return nil
}
