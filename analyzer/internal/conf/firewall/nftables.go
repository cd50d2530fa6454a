package firewall

import (
	"path"
	"slices"
	"strings"

	"smartconfig/analyzer/internal/conf"
	"smartconfig/shared/conftext"
)

// Statement is a rule or a declaration of an nft script, split into words.
type Statement struct {
	File string
	Line int
	// block is the name of the chain or set that it stands in.
	block string
	words []string
}

func (s Statement) has(word string) bool { return slices.Contains(s.words, word) }

// after returns the words that follow the first use of one.
func (s Statement) after(word string) []string {
	if i := slices.Index(s.words, word); i >= 0 {
		return s.words[i+1:]
	}
	return nil
}

// ParseNftables splits a script into statements, after nft(8). The braces of a
// list stay in their statement; those of a table, chain or set end it.
func ParseNftables(file, text string) (statements Ruleset) {
	var current Statement
	lists := 0
	flush := func() {
		if len(current.words) > 0 {
			statements = append(statements, current)
		}
		current.words = nil
	}
	spaced := strings.NewReplacer("{", " { ", "}", " } ", ";", " ; ", ",", " ", `"`, "")
	for number, line := range conftext.Settings(text) {
		line, _, _ = strings.Cut(line, "#")
		line, continued := strings.CutSuffix(line, `\`)
		for _, word := range conftext.Fields(spaced.Replace(line)) {
			if len(current.words) == 0 {
				current.File, current.Line = file, number
			}
			declares := slices.ContainsFunc(current.words[:min(2, len(current.words))], conf.Words(" table chain set map flowtable ").Has)
			switch {
			case word == "{" && lists == 0 && declares:
				current.block, current.words = current.words[len(current.words)-1], nil
			case word == ";", word == "}" && lists == 0:
				flush()
			default:
				current.words = append(current.words, word)
				lists += strings.Count(word, "{") - strings.Count(word, "}")
			}
		}
		if lists == 0 && !continued {
			flush()
		}
	}
	flush()
	return statements
}

// Included returns the pattern of the files that the statement includes, if it does.
func (s Statement) Included() (pattern string, ok bool) {
	if s.words[0] != "include" || len(s.words) < 2 {
		return "", false
	}
	if path.IsAbs(s.words[1]) {
		return s.words[1], true
	}
	return "/etc/" + s.words[1], true
}

// Ruleset is a script with all that it includes.
type Ruleset []Statement

// Refusal returns the first statement that refuses all that comes in.
func (r Ruleset) Refusal() (Statement, bool) {
	inputs := r.chainsAt("input")
	for _, s := range r {
		verdict := slices.DeleteFunc(slices.Clone(s.words), conf.Words(" policy counter log ").Has)
		if slices.Contains(inputs, s.block) && len(verdict) > 0 && conf.Words(" drop reject ").Has(verdict[0]) {
			return s, true
		}
	}
	return Statement{}, false
}

func (r Ruleset) chainsAt(hook string) (chains []string) {
	for _, s := range r {
		if rest := s.after("hook"); len(rest) > 0 && rest[0] == hook {
			chains = append(chains, s.block)
		}
	}
	return chains
}

// Admits reports whether some rule outside the outgoing chains may accept a new connection to a port.
func (r Ruleset) Admits(port int) bool {
	outgoing := slices.Concat(r.chainsAt("output"), r.chainsAt("forward"), r.chainsAt("postrouting"))
	return slices.ContainsFunc(r, func(s Statement) bool {
		mayAccept := s.has("accept") || s.has("vmap") || s.has("jump") || s.has("goto")
		if slices.Contains(outgoing, s.block) || s.has("policy") || !mayAccept {
			return false
		}
		if s.has("dport") {
			onlyUDP := s.has("udp") && !s.has("tcp")
			return !onlyUDP && r.mention(s.after("dport"), port)
		}
		const otherTraffic conf.Words = " lo icmp icmpv6 ipv6-icmp igmp udp esp 127.0.0.1 127.0.0.0/8 ::1 "
		replies := s.has("established") || s.has("related")
		onlyReplies := replies && !s.has("new")
		return s.has("accept") && !onlyReplies && !slices.ContainsFunc(s.words, otherTraffic.Has)
	})
}

// mention reports whether a port is among words, or in a variable or set that they name.
func (r Ruleset) mention(list []string, port int) bool {
	list = slices.Clone(list)
	followed := map[string]bool{}
	for i := 0; i < len(list); i++ {
		word := list[i]
		if coversPort(word, "-", port) || word == "!=" {
			return true
		}
		if strings.IndexAny(word, "$@") != 0 || followed[word] {
			continue
		}
		followed[word] = true
		for _, s := range r {
			if s.block == word[1:] || s.has(word[1:]) {
				list = append(list, s.words...)
			}
		}
	}
	return false
}
