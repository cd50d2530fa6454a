package check

import (
	"strings"

	"smartconfig/analyzer/internal/redact"
)

// conceal hides any secret that a check let into a finding. Every finding passes through it.
func (f *Finding) conceal() {
	parts := strings.Split(redact.Text(f.Message), " ")
	for i, part := range parts {
		parts[i] = withoutPassword(part)
	}
	f.Message = strings.Join(parts, " ")
}

// withoutPassword masks the middle of USER:PASSWORD@HOST or USER%PASSWORD@HOST.
func withoutPassword(name string) string {
	start, end := strings.IndexAny(name, ":%"), strings.LastIndexByte(name, '@')
	if start < 0 || end <= start+1 {
		return name
	}
	return name[:start+1] + redact.Placeholder + name[end:]
}
