package cli

import (
	"errors"
	"io/fs"

	"smartconfig/analyzer/internal/config"
)

// settings opens the machine and reads its config.toml, which it need not have.
func (s *session) settings() (config.Config, error) {
	if err := s.open(); err != nil {
		return config.Config{}, err
	}
	text, err := s.machine.Root.ReadFile(config.Path, config.MaxSize)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return config.Config{}, err
	}
	return config.Parse(text)
}
