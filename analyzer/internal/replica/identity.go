package replica

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"smartconfig/analyzer/internal/address"
	"smartconfig/analyzer/internal/keys"
	"smartconfig/shared/durable"
	"smartconfig/shared/machine"
)

// ErrNoHost says that a machine has no name to push under.
var ErrNoHost = errors.New("this machine has no usable name in /etc/hostname")

// hostname returns the machine's static name, if it can be a Chain's Host.
func hostname(m *machine.Machine) string {
	text, _ := m.Root.ReadFile("/etc/hostname", keys.MaxFileSize)
	if lines := keys.Lines(text); len(lines) > 0 && address.ValidWord(lines[0].Text) {
		return strings.ToLower(lines[0].Text)
	}
	return ""
}

// machineKey returns the key that signs, and makes it if there is none. It is
// outside the store so as to outlive that. The caller holds the lock on pushing.
func machineKey(m *machine.Machine) (ed25519.PrivateKey, error) {
	text, err := m.Root.ReadFile(KeyPath, keys.MaxFileSize)
	if errors.Is(err, fs.ErrNotExist) {
		text, err = makeKey(m)
		if err != nil {
			return nil, fmt.Errorf("make the machine's key: %w", err)
		}
	}
	if err != nil {
		return nil, err
	}
	key, err := keys.ParseMachineKey(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", m.Root.HostPath(KeyPath), err)
	}
	return key, nil
}

func makeKey(m *machine.Machine) ([]byte, error) {
	path, err := m.Root.Resolve(KeyPath)
	if err != nil {
		return nil, err
	}
	dir, name := filepath.Split(m.Root.HostPath(path))
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	text, err := keys.NewMachineKey()
	if err != nil {
		return nil, err
	}
	// No scope records a name of this form.
	return text, durable.WriteFile(dir+name, dir+"."+name+".sc-tmp-new", text)
}
