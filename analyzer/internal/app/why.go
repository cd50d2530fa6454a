package app

import (
	"time"

	"smartconfig/analyzer/internal/diagnose"
	"smartconfig/analyzer/internal/why"
	"smartconfig/shared/entry"
)

// WhyRequest is a command that should succeed.
type WhyRequest struct {
	Command []string
	// Since is a point as a person typed it. If it is empty, all history is searched.
	Since  string
	Limit  time.Duration
	Reveal bool
}

// Why finds the change that made a command fail. It writes nothing.
func (a *App) Why(request WhyRequest) (*why.Answer, error) {
	inquiry, err := diagnose.Inquire(a.Machine)
	if err != nil {
		return nil, err
	}
	defer inquiry.Close()
	var since entry.ID
	if request.Since != "" {
		since, err = a.point(inquiry.View, request.Since)
		if err != nil {
			return nil, err
		}
	}
	if err := inquiry.ListEvents(since); err != nil {
		return nil, err
	}
	defer a.observer.EndProgress()
	progress := func(runs int) { a.observer.Progress("trying", int64(runs), -1) }
	return why.Ask(a.Machine, inquiry, why.Question{Command: request.Command, Limit: request.Limit, Reveal: request.Reveal, Progress: progress})
}
