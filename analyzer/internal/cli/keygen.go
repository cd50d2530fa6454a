package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"smartconfig/analyzer/internal/keys"
	"smartconfig/shared/printable"
)

type keygenCommand struct {
	Output string `short:"o" required:"" placeholder:"FILE" help:"The new file for the secret key."`
}

func (*keygenCommand) Help() string {
	return `Makes an age key, as age-keygen does, and prints its public half: the recipient for "sc push". Only "sc pull" needs the file. Keep it off the machines that push, and keep a copy: without it nobody can read their replicas. One key can serve them all.

Example:

	sc keygen -o history.key`
}

func (c *keygenCommand) Run(s *session) error {
	text, recipient, err := keys.NewIdentity()
	if err != nil {
		return err
	}
	file, err := os.OpenFile(c.Output, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return hinted{fmt.Errorf("%s exists, and may be a key that is in use", c.Output), printable.Command("grep", "public", c.Output) + "  # shows its recipient"}
	} else if err != nil {
		return err
	}
	_, err = file.Write(text)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		os.Remove(c.Output)
		return err
	}
	if s.JSON {
		printJSON(s.out, struct {
			Recipient string `json:"recipient"`
			pathJSON
		}{recipient, newPathJSON(c.Output)})
		return nil
	}
	s.remark("the secret key is in %s: keep it off the machines that push. Its recipient:", c.Output)
	s.out.line("%s", recipient)
	return nil
}
