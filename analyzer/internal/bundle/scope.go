package bundle

import (
	"strings"

	"smartconfig/shared/scope"
)

// defaultComment opens the first line of an export's scope, which names the source's
// default. As a comment it is passed over by a release that does not know of it.
const defaultComment = "# smartconfig default scope "

// joinScope returns the text of an export's scope line.
func joinScope(defaultID, override string) string {
	if defaultID == scope.FirstDefaultID {
		return override
	}
	return defaultComment + defaultID + "\n" + override
}

// splitScope undoes joinScope. The first release wrote only the override.
func splitScope(text string) (defaultID, override string) {
	rest, named := strings.CutPrefix(text, defaultComment)
	if !named {
		return scope.FirstDefaultID, text
	}
	defaultID, override, _ = strings.Cut(rest, "\n")
	return defaultID, override
}
