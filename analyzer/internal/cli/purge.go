package cli

import "smartconfig/analyzer/internal/app"

type purgeCommand struct {
	Path    string `arg:"" help:"The path. A directory stands for everything below it."`
	Before  string `placeholder:"POINT" help:"Only the versions that had been replaced by POINT."`
	Secrets bool   `help:"Only the versions that would be fingerprint-only today."`
	upkeepFlags
}

func (*purgeCommand) Help() string {
	return `Erases old versions' content and hashes from every file of the store, under whichever path the same bytes were recorded. Tags do not protect them. The present version stays, unless the path is now fingerprint-only or excluded. Replicas and other copies are not touched: it says which replicas still hold a version.

Example, once the password in it has been changed:

	sc purge /etc/app/db.conf`
}

func (c *purgeCommand) Run(s *session) error {
	result, err := s.app.Purge(app.PurgeRequest{Path: c.Path, Before: c.Before, Secrets: c.Secrets}, c.consent(s))
	if err != nil {
		return err
	}
	s.print.Purged(result)
	s.console.WarnOfPurge(result)
	return troubledIf(result.Troubled())
}
