package check

import (
	"errors"

	"smartconfig/analyzer/internal/config"
	"smartconfig/shared/scope"
)

// checkOwnFiles looks at SmartConfig's settings, with the parsers that use them.
func checkOwnFiles(p *pass) {
	if text, state := p.text(config.Path); state == present {
		_, err := config.Parse([]byte(text))
		if mistake, ok := errors.AsType[*config.LineError](err); ok {
			p.add(Warning, atLine(config.Path, mistake.Line), "%s: history is neither pruned nor pushed", mistake.Cause)
		}
	}
	if text, state := p.text(scope.OverridePath); state == present {
		_, err := scope.New(scope.Inputs{Override: []byte(text)})
		if mistake, ok := errors.AsType[*scope.LineError](err); ok {
			p.add(Warning, atLine(scope.OverridePath, mistake.Line), "%s: the last valid rules stay in force", mistake.Cause)
		}
	}
}
