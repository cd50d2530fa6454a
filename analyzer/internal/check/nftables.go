package check

import (
	"path"
	"slices"
	"strings"
)

// nftStatement is a rule or a declaration of an nft script, split into words.
type nftStatement struct {
	where place
	// block is the name of the chain or set that it stands in.
	block string
	words []string
}

func (s nftStatement) has(word string) bool { return slices.Contains(s.words, word) }

// after returns the words that follow the first use of one.
func (s nftStatement) after(word string) []string {
	if i := slices.Index(s.words, word); i >= 0 {
		return s.words[i+1:]
	}
	return nil
}

// parseNftables splits a script into statements, after nft(8). The braces of a
// list stay in their statement; those of a table, chain or set end it.
func parseNftables(file, text string) (statements []nftStatement) {
	var current nftStatement
	lists := 0
	flush := func() {
		if len(current.words) > 0 {
			statements = append(statements, current)
		}
		current.words = nil
	}
	spaced := strings.NewReplacer("{", " { ", "}", " } ", ";", " ; ", ",", " ", `"`, "")
	for number, line := range settings(text) {
		line, _, _ = strings.Cut(line, "#")
		line, continued := strings.CutSuffix(line, `\`)
		for _, word := range fields(spaced.Replace(line)) {
			if len(current.words) == 0 {
				current.where = atLine(file, number)
			}
			declares := slices.ContainsFunc(current.words[:min(2, len(current.words))], words(" table chain set map flowtable ").has)
			switch {
			case word == "{" && lists == 0 && declares:
				current.block, current.words = current.words[len(current.words)-1], nil
			case word == ";" || word == "}" && lists == 0:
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

// nftRules is a script with all that it includes.
type nftRules struct {
	files      []string
	statements []nftStatement
	partial    bool
}

func (p *pass) nftables() []packetFilter {
	links := p.enabledBy("nftables.service", "wants")
	if len(links) == 0 {
		return nil
	}
	var rules nftRules
	p.readNftables(&rules, "/etc/nftables.conf")
	p.readNftables(&rules, "/etc/sysconfig/nftables.conf")
	p.submit(validator{
		command: []string{"nft", "-c", "-f"}, severity: Warning, outcome: "no firewall is loaded at boot",
		excuses: []string{"Operation not permitted", "not supported"},
	}, "/etc/nftables.conf", !p.exists("/etc/nftables.conf"))
	inputs := rules.chainsAt("input")
	for _, s := range rules.statements {
		verdict := slices.DeleteFunc(slices.Clone(s.words), words(" policy counter log ").has)
		if !rules.partial && slices.Contains(inputs, s.block) && len(verdict) > 0 && words(" drop reject ").has(verdict[0]) {
			return []packetFilter{{"nftables", s.where.with(rules.files...).with(links...), rules.admit}}
		}
	}
	return nil
}

func (p *pass) readNftables(rules *nftRules, file string) {
	if slices.Contains(rules.files, file) || len(rules.files) > 1000 {
		return
	}
	text, state := p.text(file)
	rules.files, rules.partial = append(rules.files, file), rules.partial || state == unknown
	for _, s := range parseNftables(file, text) {
		rules.statements = append(rules.statements, s)
		if s.words[0] == "include" && len(s.words) > 1 {
			pattern := s.words[1]
			if !path.IsAbs(pattern) {
				pattern = "/etc/" + pattern
			}
			for _, included := range p.glob(pattern) {
				p.readNftables(rules, included)
			}
		}
	}
}

func (r *nftRules) chainsAt(hook string) (chains []string) {
	for _, s := range r.statements {
		if rest := s.after("hook"); len(rest) > 0 && rest[0] == hook {
			chains = append(chains, s.block)
		}
	}
	return chains
}

// admit reports whether some rule outside the outgoing chains may accept a new connection to a port.
func (r *nftRules) admit(port int) bool {
	outgoing := slices.Concat(r.chainsAt("output"), r.chainsAt("forward"), r.chainsAt("postrouting"))
	return slices.ContainsFunc(r.statements, func(s nftStatement) bool {
		if slices.Contains(outgoing, s.block) || s.has("policy") || !s.has("accept") && !s.has("vmap") && !s.has("jump") && !s.has("goto") {
			return false
		}
		if s.has("dport") {
			return (!s.has("udp") || s.has("tcp")) && r.mention(s.after("dport"), port)
		}
		const otherTraffic words = " lo icmp icmpv6 ipv6-icmp igmp udp esp 127.0.0.1 127.0.0.0/8 ::1 "
		return s.has("accept") && !slices.ContainsFunc(s.words, otherTraffic.has) && (!s.has("established") && !s.has("related") || s.has("new"))
	})
}

// mention reports whether a port is among words, or in a variable or set that they name.
func (r *nftRules) mention(list []string, port int) bool {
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
		for _, s := range r.statements {
			if s.block == word[1:] || s.has(word[1:]) {
				list = append(list, s.words...)
			}
		}
	}
	return false
}
