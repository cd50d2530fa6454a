package check

import (
	"slices"
	"strings"

	"smartconfig/analyzer/internal/conf"
	"smartconfig/analyzer/internal/redact"
)

// conceal hides any secret that a check let into a finding. Every finding passes through it.
// The subjects are concealed too, or a guess at a secret could be tried against the ID.
func (f *Finding) conceal() {
	f.Message = concealed(f.Message)
	f.subjects = slices.Clone(f.subjects)
	for i, subject := range f.subjects {
		f.subjects[i] = concealed(subject)
	}
}

func concealed(text string) string {
	parts := strings.Split(redact.Text(text), " ")
	for i, part := range parts {
		parts[i] = conf.WithoutPassword(part)
	}
	return strings.Join(parts, " ")
}
