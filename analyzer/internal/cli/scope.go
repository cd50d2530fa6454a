package cli

import (
	"errors"
	"fmt"
	"strings"

	"smartconfig/shared/entry"
	"smartconfig/shared/printable"
	"smartconfig/shared/scan"
	"smartconfig/shared/scope"
	"smartconfig/shared/secret"
	"smartconfig/shared/store"
)

type scopeCommand struct {
	Paths []string `arg:"" name:"path" help:"The paths to explain. They need not exist."`
}

func (*scopeCommand) Help() string {
	return `Rules in ` + scope.OverridePath + ` come ahead of the default ones. A mistake there is reported with its line.

Example:

	sc scope /etc/fstab /etc/ssh/ssh_host_ed25519_key`
}

// verdict is what sc scope says of one path.
type verdict struct {
	pathJSON
	Recorded bool `json:"recorded"`
	// FingerprintOnly, if so, is why.
	FingerprintOnly string     `json:"fingerprint_only,omitempty"`
	Root            string     `json:"root,omitempty"`
	Tier            scope.Tier `json:"tier,omitempty"`
	Pinned          bool       `json:"pinned,omitempty"`
	Local           bool       `json:"local,omitempty"`
	Rules           []ruleJSON `json:"rules,omitempty"`

	excludedAncestor string
}

type ruleJSON struct {
	Text   string       `json:"rule"`
	Source scope.Source `json:"source"`
	Line   int          `json:"line,omitempty"`
}

func (c *scopeCommand) Run(s *session) error {
	view, err := s.read()
	if err == nil {
		defer view.Close()
	} else if !errors.Is(err, store.ErrNoStore) {
		return err
	}
	rules, err := s.rules(view)
	if err != nil {
		return err
	}
	for _, arg := range c.Paths {
		path, err := s.machinePath(arg)
		if err == nil {
			path, err = s.withoutLinks(rules, path)
		}
		var v verdict
		if err == nil {
			v, err = s.explain(view, rules, path)
		}
		if err != nil {
			return err
		}
		v.print(s)
	}
	return nil
}

// explain takes a nil view if there is no store yet.
func (s *session) explain(view *store.View, rules *scope.Scope, path string) (verdict, error) {
	cursor := scan.Cursor(s.machine.Root, rules)
	defer cursor.Close()
	limit := scan.New(s.machine).ContentLimit(rules, path)
	reading, info, err := cursor.Read(path, limit)
	if err != nil {
		return verdict{}, err
	}
	why := rules.Explain(path, info.Kind == entry.Dir)
	v := verdict{pathJSON: newPathJSON(path), Recorded: why.Covered && !info.Special, Root: why.Root.Path, excludedAncestor: why.ExcludedAncestor}
	matched := []*scope.Rule{why.Admission}
	if v.Recorded {
		v.Tier, v.Pinned, v.Local = why.Tier, why.Pinned != nil, why.Local != nil
		matched = append(matched, why.Digest, why.TierRule, why.Pinned)
		known := false
		if view != nil && reading.Kind == entry.File {
			known, err = view.Secret(path, reading.State)
		}
		switch {
		case reading.Kind == entry.Dir || reading.Kind == entry.Link:
		case why.Digest != nil:
			v.FingerprintOnly = "by rule"
		case reading.Kind == entry.Fingerprint:
			v.FingerprintOnly = "it is " + string(reading.Withheld)
		case reading.Kind == entry.File && secret.Holds(path, uint32(reading.Mode), reading.Content):
			v.FingerprintOnly = "it holds a key or other private data"
		case known:
			v.FingerprintOnly = "its content was fingerprint-only before"
		}
	}
	for _, rule := range matched {
		if rule != nil {
			v.Rules = append(v.Rules, ruleJSON(*rule))
		}
	}
	return v, err
}

func (v verdict) print(s *session) {
	if s.JSON {
		printJSON(s.out, v)
		return
	}
	summary := "recorded"
	switch {
	case v.Root == "":
		summary = "not recorded: outside every root"
	case v.excludedAncestor != "":
		summary = "not recorded: " + tied(printable.Line(v.excludedAncestor)) + " is excluded"
	case !v.Recorded && len(v.Rules) > 0:
		summary = "not recorded: excluded"
	case !v.Recorded:
		summary = "not recorded: a FIFO, socket or device"
	case v.FingerprintOnly != "":
		summary = "fingerprint-only (" + v.FingerprintOnly + ")"
	}
	if v.Recorded {
		summary += fmt.Sprintf(", tier %d (%s)", v.Tier, [...]string{1: "boot", 2: "access", 3: "network", 4: "other"}[v.Tier])
	}
	if v.Pinned {
		summary += ", pinned"
	}
	if v.Local {
		summary += ", local"
	}
	rows, _ := s.out.flow(ruleIndent, append([]chunk{{printable.Line(v.Path) + ":", bold}}, wordsOf(summary)...)...)
	s.out.printRows(rows)
	for _, rule := range v.Rules {
		where := string(rule.Source)
		if rule.Source == scope.Override {
			where = fmt.Sprintf("%s line %d", scope.OverridePath, rule.Line)
		}
		rows, _ = s.out.flow(ruleIndent, append([]chunk{{text: "  " + where + ":"}}, ruleChunks(printable.Line(rule.Text))...)...)
		s.out.printRows(rows)
	}
}

// ruleIndent sets the rest of a long line apart from the start of a rule.
const ruleIndent = 4

// ruleChunks lets a rule break only between a pattern's alternatives or its
// character classes, so never in a plain path.
func ruleChunks(rule string) (chunks []chunk) {
	rule = " " + rule
	start, depth := 0, 0
	for i, c := range rule {
		switch {
		case c == '{':
			depth++
		case c == '}':
			depth--
		case c == ',' && depth > 0, strings.HasPrefix(rule[i:], "]["):
			chunks, start = append(chunks, chunk{text: rule[start : i+1]}), i+1
		}
	}
	return append(chunks, chunk{text: rule[start:]})
}
