package render

import (
	"smartconfig/analyzer/internal/app"
	"smartconfig/analyzer/internal/hint"
	"smartconfig/shared/printable"
)

// WarnOfPush tells of whatever is out of the ordinary in a push that succeeded.
func (c *Console) WarnOfPush(p app.Pushed) {
	if p.Why != "" {
		c.Remark("all of history was pushed again, %s", p.Why)
	}
	// The journal is told once, not at every run of the timer.
	toldBefore := p.Unattended && !p.FoundAhead
	if p.IsAhead() && !toldBefore {
		c.Remark("the replica is ahead of this store, by %v", p.Ahead)
		c.Remark("the store is an older copy, or a clone. To get what it lacks, pull with --head %s; to go on without: %s",
			p.Ahead.Head.Short(), hint.Run("push", string(p.Destination), "--afresh"))
	}
	if len(p.Unreadable) > 0 {
		c.Remark("not pushed: the damaged content of %s, from %v on; see: %s", Count(len(p.Unreadable), "entry"), p.Unreadable[0], hint.Run("fsck"))
	}
	if p.Unchecked && !p.Unattended {
		c.Remark("not checked: these credentials cannot see whether the earlier pieces are still there")
	}
}

// PullCommand returns the command that rebuilds a store from what has been pushed.
func PullCommand(p app.Pushed) string {
	words := []string{"sc", "--home", "NEW-DIR", "pull", string(p.Destination), "--host", p.Head.Host, "--signer", p.Signer.String()}
	if p.Region != "" {
		words = append(words, "--region", p.Region)
	}
	if p.Audience != "" {
		words = append(words, "--identity", "KEY-FILE")
	}
	return printable.Command(words...)
}
