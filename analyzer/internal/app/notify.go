package app

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"smartconfig/analyzer/internal/changes"
	"smartconfig/analyzer/internal/config"
	"smartconfig/analyzer/internal/hint"
	"smartconfig/analyzer/internal/notify"
	"smartconfig/analyzer/internal/validator"
	"smartconfig/shared/store"
)

// News is a digest as it may be shown.
type News struct {
	notify.Digest
	// Shown are the listed entries, masked. Each has its diff, unless that is not wanted or cannot be had.
	Shown []ShownEntry
}

// NotifyRules returns the rules of the settings. It refuses settings that another user can write, since root runs their commands.
func (a *App) NotifyRules() ([]notify.Rule, error) {
	settings, err := a.settings()
	if err != nil || len(settings.Notify) == 0 {
		return nil, err
	}
	if err := validator.CheckRootsAlone(a.Machine, config.Path); err != nil {
		return nil, fmt.Errorf("%s is not obeyed, as %w", config.Path, err)
	}
	return notify.RulesOf(a.Machine, settings.Notify), nil
}

// RequireNotifyRules is NotifyRules for someone who expects that there are some.
func (a *App) RequireNotifyRules() ([]notify.Rule, error) {
	rules, err := a.NotifyRules()
	if err != nil || len(rules) > 0 {
		return rules, err
	}
	err = fmt.Errorf("%s has no [[notify]] rule", a.Machine.Root.HostPath(config.Path))
	return nil, hint.With(err, hint.Run("help", "notify"))
}

// Courier returns one that has all but its Look and its Report.
func (a *App) Courier(word func(News) notify.Words) *notify.Courier {
	return &notify.Courier{
		Machine: a.Machine,
		Pace:    notify.UsualPace,
		Rules:   a.NotifyRules,
		Written: a.settingsWritten,
		Read:    a.Read,
		Allow:   a.allowDestination,
		Word:    func(v *store.View, d notify.Digest) notify.Words { return word(a.news(v, d)) },
	}
}

// settingsWritten goes by ctime, since a copy may keep an old mtime.
func (a *App) settingsWritten() time.Time {
	info, _ := a.Machine.Root.Stat(config.Path) // Without a time, a new rule starts from the present.
	return info.Stamp.ChangeTime()
}

func (a *App) allowDestination(to notify.Destination) error {
	switch {
	case to.Command == "":
		return nil
	case !a.Live() && !a.RunTools:
		return errors.New("under --root, a command runs only with --run-tools")
	case a.Live() && path.IsAbs(to.Program()):
		return validator.CheckRootsAlone(a.Machine, to.Program())
	}
	return nil
}

// news needs a view only if the digest lists entries.
func (a *App) news(v *store.View, d notify.Digest) News {
	news := News{Digest: d}
	news.Reason = maskedLines(d.Reason)
	gate := a.viewer(v, false)
	for _, e := range d.Listed {
		shown := gate.change(e)
		shown.Message = maskedLines(e.Message)
		// A rule's command may hold a URL or a token that no mask knows, and so may a copy of the settings.
		namesReceiver := strings.HasPrefix(e.Path, config.Path) || slices.Contains(d.URLFiles, e.Path)
		if d.Topic != notify.Summary && !namesReceiver {
			shown.Diff, _ = gate.OfEntry(e) // The message is worth sending without it.
		}
		news.Shown = append(news.Shown, shown)
	}
	return news
}

// maskedLines is for a reason that leaves the machine.
func maskedLines(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = changes.MaskedLine(line)
	}
	return strings.Join(lines, "\n")
}

// Refresh forgets what is known of the machine, for a command that looks at it more than once.
func (a *App) Refresh() {
	a.Now = time.Now()
	a.quotes = changes.Quotes{}
}
