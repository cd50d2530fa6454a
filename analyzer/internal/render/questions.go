package render

import (
	"context"
	"errors"
	"strings"

	"smartconfig/analyzer/internal/app"
	"smartconfig/analyzer/internal/changes"
	"smartconfig/analyzer/internal/hint"
	"smartconfig/analyzer/internal/term"
)

// CanAsk reports whether there is a person to answer a question.
func (*Console) CanAsk() bool { return term.CanAsk() }

// Confirm asks before a change, and returns an error unless the answer is yes.
func (c *Console) Confirm(ctx context.Context, question string) error {
	if !c.CanAsk() {
		return hint.With(errors.New("nothing was changed: without a terminal, this needs --yes"), hint.Again("--yes"))
	}
	answer, _ := c.Out.Ask(ctx, question+" [y/N]") // No answer means no.
	answer = strings.ToLower(answer)
	if answer != "y" && answer != "yes" {
		return errors.New("nothing was changed")
	}
	return nil
}

// TheirChange implements app.Reviewer. It is text even among JSON, since only a person is shown it.
func (c *Console) TheirChange(diff *changes.Diff) { WriteDiff(c.Out, diff) }

// ChooseForDraft implements app.Reviewer.
func (c *Console) ChooseForDraft(ctx context.Context) (app.EditChoice, error) {
	for {
		answer, err := c.Out.Ask(ctx, "(e)dit again, (a)bandon, or (s)ave anyway? [e]")
		if err != nil {
			return app.Abandon, errors.New("no answer: nothing was changed")
		}
		switch strings.ToLower(answer) {
		case "", "e", "edit":
			return app.EditAgain, nil
		case "a", "abandon":
			return app.Abandon, nil
		case "s", "save":
			return app.SaveAnyway, nil
		}
	}
}

// Ask implements rescue.Screen.
func (c *Console) Ask(ctx context.Context, question string) (string, error) {
	return c.Out.AskAfresh(ctx, question)
}

// AskSecret implements rescue.Screen.
func (c *Console) AskSecret(ctx context.Context, question string) ([]byte, error) {
	return c.Out.AskSecret(ctx, question)
}

// Flush shows what has been printed so far, before a wait or before another program gets the terminal.
func (c *Console) Flush() error { return c.Out.Flush() }
