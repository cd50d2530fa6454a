package app

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"syscall"
	"time"

	"smartconfig/analyzer/internal/address"
	"smartconfig/analyzer/internal/config"
	"smartconfig/analyzer/internal/hint"
	"smartconfig/analyzer/internal/keys"
	"smartconfig/analyzer/internal/replica"
	"smartconfig/analyzer/internal/replica/backend"
	"smartconfig/shared/entry"
)

// pushPatience outlasts the unit's push of an ordinary change.
const pushPatience = time.Minute

// PushRequest has what was given in place of the machine's settings.
type PushRequest struct {
	Destination string
	// Recipients are public keys, or files that hold them.
	Recipients []string
	Plaintext  bool
	Host       string
	Afresh     bool
	Bucket
	// Unattended is for the unit, which runs whether or not a destination is set. It first waits for Delay.
	Unattended bool
	Delay      time.Duration
}

// Pushed is the end of a push.
type Pushed struct {
	replica.Pushed
	// Skipped is set if the unit found no destination.
	Skipped    bool
	Unattended bool
	// Region is what a pull has to be told.
	Region string
	// Policy has the rights that the machine needs, if it lacks some and a person is there to be told.
	// It is set even if the push fails.
	Policy string
}

// IsAhead reports whether the replica has entries that the store lacks.
func (p Pushed) IsAhead() bool { return p.Ahead != replica.Lead{} }

// Troubled reports whether the replica and the store still differ.
func (p Pushed) Troubled() bool { return p.IsAhead() || len(p.Unreadable) > 0 }

// Push sends a replica what it does not have yet.
func (a *App) Push(request PushRequest) (Pushed, error) {
	all, err := a.settings()
	if err != nil {
		return Pushed{}, err
	}
	if request.Unattended && !all.Replica.Destination.IsSet() {
		return Pushed{Skipped: true}, nil
	}
	time.Sleep(request.Delay)
	destination, settings, err := a.pushDestination(request.Destination, all.Replica)
	if err != nil {
		return Pushed{}, err
	}
	request.Region = cmp.Or(request.Region, settings.Region.Text)
	options := replica.PushOptions{
		Open:       func() (backend.Backend, error) { return a.openBackend(destination, request.Bucket) },
		Host:       cmp.Or(request.Host, settings.Host.Text),
		Afresh:     request.Afresh,
		Unattended: request.Unattended,
		Patience:   pushPatience,
		Progress:   a.stageProgress,
	}
	options.Recipients, options.Plaintext, err = request.audience(settings)
	if err != nil {
		return Pushed{}, err
	}
	pushed, err := replica.Push(a.Machine, destination, options)
	a.observer.EndProgress()
	result := Pushed{Pushed: pushed, Unattended: request.Unattended, Region: request.Region}
	cannotCheck := err == nil && pushed.Unchecked
	lacksRights := cannotCheck || errors.Is(err, backend.ErrDenied)
	if lacksRights && !request.Unattended {
		result.Policy = backend.Policy(destination, pushed.Head.Host)
	}
	return result, a.withPushHint(err, destination)
}

// pushDestination also returns the settings that apply to it.
func (a *App) pushDestination(named string, settings config.Replica) (address.Location, config.Replica, error) {
	if named == "" && !settings.Destination.IsSet() {
		return address.Location{}, settings, hint.Usage("name a destination, or set one in %s", a.Machine.Root.HostPath(config.Path))
	}
	configured, err := a.configuredLocation(settings)
	if named == "" {
		return configured, settings, err
	}
	location, err := parseLocation(named)
	if location != configured {
		// Leave to push in the clear is for the configured destination alone.
		settings.Plaintext = false
		settings.Region = config.Word{}
	}
	return location, settings, err
}

// audience says who can read what is pushed.
func (r PushRequest) audience(settings config.Replica) (recipients []keys.Recipient, plaintext bool, err error) {
	switch {
	case r.Plaintext && len(r.Recipients) > 0:
		return nil, false, hint.Usage("give --recipient or --plaintext, not both")
	case r.Plaintext:
		return nil, true, nil
	case len(r.Recipients) == 0:
		return settings.Recipients, settings.Plaintext, nil
	}
	for _, given := range r.Recipients {
		some, err := readRecipients(given)
		if err != nil {
			return nil, false, err
		}
		recipients = append(recipients, some...)
	}
	return recipients, false, nil
}

// readRecipients parses a key of the wrong kind too, which gets it a clearer refusal than a missing file would.
func readRecipients(given string) ([]keys.Recipient, error) {
	looksLikeKey := isKey(given, keys.RecipientPrefix) || keys.IsIdentity(given) || strings.HasPrefix(given, "ssh-")
	if !looksLikeKey {
		return readKeys("--recipient", given, keys.ParseRecipients)
	}
	var recipient keys.Recipient
	err := recipient.UnmarshalText([]byte(given))
	return []keys.Recipient{recipient}, err
}

func (a *App) withPushHint(err error, destination address.Location) error {
	file, _ := errors.AsType[*fs.PathError](err)
	atDestination := file != nil && destination.Dir != "" && entry.Within(file.Path, destination.Dir)
	switch {
	case atDestination && errors.Is(err, syscall.ENOSPC):
		err = fmt.Errorf("write to %v: %w", destination, file.Err)
		return hint.With(err, hint.Text("free some space there; the next push goes on from where this one stopped"))
	case errors.Is(err, replica.ErrNoRecipients):
		return hint.With(hint.Usage("%w", err), hint.Text(`add -r age1..., a key that "sc keygen -o FILE" makes; or --plaintext`))
	case errors.Is(err, replica.ErrNoHost):
		return hint.With(err, hint.Again("--host", "NAME"))
	case errors.Is(err, replica.ErrIncomplete):
		return hint.With(err, hint.Again("--afresh").After("mount its disk, or push everything again:"))
	case errors.Is(err, replica.ErrCursor):
		return hint.With(err, hint.Again("--afresh"))
	}
	return a.withBackendHint(err)
}
