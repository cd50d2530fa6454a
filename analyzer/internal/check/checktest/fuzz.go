package checktest

import (
	"strings"
	"testing"

	"smartconfig/analyzer/internal/check"
	"smartconfig/analyzer/internal/distro"
	"smartconfig/shared/printable"
)

// Fuzz feeds a file to a check. It must not panic, point past its end, or say anything unprintable.
func Fuzz(f *testing.F, fuzzed check.Check, path string, seeds ...string) {
	f.Helper()
	for _, seed := range append(seeds, soundFiles()[path]) {
		f.Add(seed)
	}
	c := Open(f, SoundRoot(f), SoundDisks(), true, fuzzed)
	f.Fuzz(func(t *testing.T, text string) {
		for _, finding := range c.Run(check.Overlay{
			path: File(text), distro.LocalUnits + "/basic.target.wants/nftables.service": Link("/gone"),
			"/etc/ufw/ufw.conf": File("ENABLED=yes\n"),
		}).Findings {
			pastEnd := finding.Path == path && finding.Line > strings.Count(text, "\n")+strings.Count(text, "\r")+2
			if pastEnd || strings.HasPrefix(finding.Message, "internal error") || printable.Line(finding.Message) != finding.Message {
				t.Error(Describe(finding))
			}
		}
	})
}
