package cli

import (
	"smartconfig/analyzer/internal/app"
	"smartconfig/analyzer/internal/hint"
)

type exportCommand struct {
	Output  string   `short:"o" required:"" placeholder:"FILE" help:"Where to write it."`
	At      string   `placeholder:"POINT" help:"Export the machine as it was at POINT, not at its newest entry."`
	Include []string `sep:"none" placeholder:"PATH" help:"Put in PATH although it is private or holds a password or token."`
	Exclude []string `sep:"none" placeholder:"PATH" help:"Leave out PATH."`
}

func (*exportCommand) Help() string {
	return `Writes the recorded configuration at one point as one file, for "sc import" on another machine, and prints its SHA-256 and length. The file is not encrypted, so files that other users may not read, and those that hold a password or token, are left out unless named. Fingerprint-only files are never in it.

` + pointHelp + `

Examples:

	sc export -o web1.sc
	sc export --at good --include /etc/nginx/htpasswd -o web1.sc`
}

func (c *exportCommand) Run(s *session) error {
	if c.Output == "-" {
		return hint.Usage("an export cannot go to a pipe: name a file")
	}
	exported, err := s.app.Export(app.ExportRequest{Output: c.Output, At: c.At, Include: c.Include, Exclude: c.Exclude})
	if err != nil {
		return err
	}
	s.print.Exported(exported)
	return nil
}
