package cli

import (
	"encoding/hex"
	"errors"
	"strings"

	"smartconfig/analyzer/internal/seed"
	"smartconfig/analyzer/internal/snapshot"
	"smartconfig/shared/entry"
)

type importCommand struct {
	File   string `arg:"" help:"A file from \"sc export\"."`
	SHA256 string `name:"sha256" required:"" placeholder:"HEX" help:"The hash that \"sc export\" printed."`
	seedFlags
}

func (*importCommand) Help() string {
	return `Makes this machine's configuration match an export of another's. The file's format, size, length, hash and structure are checked before anything is changed.

` + seedHelp + `

Examples:

	sc --root /mnt import web1.sc --sha256 "$HASH" --dry-run
	sc import web1.sc --sha256 "$HASH" --live --verify 'nginx -t'`
}

func (c *importCommand) Run(s *session) error {
	pinned, err := entry.ParseHash(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(c.SHA256)), "sha256:"))
	if err != nil {
		return s.usage(`--sha256 takes the 64 hexadecimal digits that "sc export" printed`)
	}
	if err := c.begin(s); err != nil {
		return err
	}
	source, err := snapshot.Admit(c.File, pinned, s.machine.Root.HostPath("/"))
	if errors.Is(err, snapshot.ErrWrongHash) {
		return hinted{err, `take the hash from the "sc export" that wrote it, or copy the file again`}
	} else if err != nil {
		return err
	}
	defer source.Close()
	return c.place(s, source, seed.OriginOf(source, hex.EncodeToString(pinned[:])))
}
