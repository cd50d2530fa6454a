package cli

import "cmp"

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
	seeded, err := s.app.Import(c.File, c.SHA256, c.request(s), s.print)
	return cmp.Or(err, troubledIf(seeded.Troubled))
}
