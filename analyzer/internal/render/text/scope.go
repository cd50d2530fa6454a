package text

import (
	"fmt"
	"strings"

	"smartconfig/analyzer/internal/app"
	"smartconfig/analyzer/internal/render"
	"smartconfig/analyzer/internal/term"
	"smartconfig/shared/printable"
	"smartconfig/shared/scope"
)

// ruleIndent sets the rest of a long line apart from the start of a rule.
const ruleIndent = 4

// Treatment prints whether and how a path is recorded, and the rules behind that.
func (p *Printer) Treatment(t app.Treatment) {
	heading := []term.Chunk{{Text: printable.Line(t.Path) + ":", Color: term.Bold}}
	p.Out.PrintRows(p.Out.Flow(ruleIndent, append(heading, term.Words(describeTreatment(t))...)...))
	for _, rule := range t.Rules {
		source := string(rule.Source)
		if rule.Source == scope.Override {
			source = fmt.Sprintf("%s line %d", scope.OverridePath, rule.Line)
		}
		lead := []term.Chunk{{Text: "  " + source + ":"}}
		p.Out.PrintRows(p.Out.Flow(ruleIndent, append(lead, ruleChunks(printable.Line(rule.Text))...)...))
	}
}

func describeTreatment(t app.Treatment) string {
	if !t.Recorded {
		return "not recorded: " + whyNotRecorded(t)
	}
	text := "recorded"
	if t.FingerprintOnly != "" {
		text = "fingerprint-only (" + t.FingerprintOnly + ")"
	}
	text += fmt.Sprintf(", tier %d (%s)", t.Tier, t.Tier.Name())
	if t.Pinned {
		text += ", pinned"
	}
	if t.Local {
		text += ", local"
	}
	return text
}

func whyNotRecorded(t app.Treatment) string {
	switch {
	case t.Root == "":
		return "outside every root"
	case t.ExcludedAncestor != "":
		return render.Path(t.ExcludedAncestor) + " is excluded"
	case len(t.Rules) > 0:
		return "excluded"
	}
	return "a FIFO, socket or device"
}

// ruleChunks lets a rule break only between a pattern's alternatives or its
// character classes, so never in a plain path.
func ruleChunks(rule string) []term.Chunk {
	rule = " " + rule
	var chunks []term.Chunk
	start, depth := 0, 0
	for i, c := range rule {
		switch {
		case c == '{':
			depth++
		case c == '}':
			depth--
		case c == ',' && depth > 0, strings.HasPrefix(rule[i:], "]["):
			chunks = append(chunks, term.Chunk{Text: rule[start : i+1]})
			start = i + 1
		}
	}
	return append(chunks, term.Chunk{Text: rule[start:]})
}
