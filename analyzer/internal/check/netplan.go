package check

import (
	"fmt"
	"iter"
	"maps"
	"path"
	"slices"

	"go.yaml.in/yaml/v3"
)

// checkNetplan looks for what makes netplan reject its files, all of them at once.
func checkNetplan(p *pass) {
	for _, file := range p.glob(netplanDir + "/*.yml") {
		p.add(Warning, at(file), "does not end in .yaml: netplan does not read it")
	}
	devices := &netplanDevices{byName: map[string]*netplanDevice{}}
	// In netplan's order, a file hides those of its name in the directories before it.
	paths := map[string]string{}
	for _, dir := range [...]string{"/lib/netplan", netplanDir, "/run/netplan"} {
		for _, file := range p.glob(dir + "/*.yaml") {
			paths[path.Base(file)] = file
		}
	}
	for _, name := range slices.Sorted(maps.Keys(paths)) {
		f := netplanFile{pass: p, file: paths[name], devices: devices}
		if path.Dir(f.file) != netplanDir {
			f.pass = p.quiet() // it only supplies definitions
		}
		reported := len(f.findings)
		text, state := f.text(f.file)
		f.check(text)
		devices.files = append(devices.files, f.file)
		devices.partial = devices.partial || state == unknown || len(f.findings[reported:].AtLeast(Blocker)) > 0
	}
	devices.check(p)
}

const (
	netplanDir   = "/etc/netplan"
	netplanFails = "netplan configures no network at boot"
)

// netplanFile is one file that is being read.
type netplanFile struct {
	*pass
	file    string
	devices *netplanDevices
	// device is the one being read, if any, and prefix the keys that lead from it, as in "match.".
	device *netplanDevice
	prefix string
}

func (f netplanFile) reject(line int, format string, args ...any) {
	f.add(Blocker, atLine(f.file, line), format+": "+netplanFails, args...)
}

// doubt reports what a later netplan may take.
func (f netplanFile) doubt(line int, format string, args ...any) {
	f.add(Warning, atLine(f.file, line), format+": unless it is new, "+netplanFails, args...)
}

func (f netplanFile) check(text string) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		line := 0
		_, _ = fmt.Sscanf(err.Error(), "yaml: line %d:", &line) // the rest may quote the file, and not all have a line
		f.reject(line, "invalid YAML, often a tab or wrong indentation")
		return
	}
	if len(document.Content) == 0 {
		return
	}
	for key, network := range f.mapping(document.Content[0], "the file") {
		if key.Value != "network" {
			f.reject(key.Line, "%s stands outside \"network\"", quote(key.Value))
			continue
		}
		netplanNetwork().check(f, key, network)
	}
}

// mapping yields a mapping's keys and values, and rejects any other node, even an empty one.
func (f netplanFile) mapping(node *yaml.Node, name string) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) {
		if node.Kind != yaml.MappingNode {
			f.reject(node.Line, "%s must hold keys with values", name)
			return
		}
		for i := 0; i+1 < len(node.Content); i += 2 {
			if !yield(node.Content[i], unaliased(node.Content[i+1])) {
				return
			}
		}
	}
}

func unaliased(node *yaml.Node) *yaml.Node {
	if node.Alias != nil {
		return node.Alias
	}
	return node
}

// netplanRule judges the value of a key.
type netplanRule func(f netplanFile, key, value *yaml.Node)

// netplanSchema gives the rule for each key of a mapping. No key is in two of its lists.
type netplanSchema map[words]netplanRule

func (s netplanSchema) check(f netplanFile, owner, node *yaml.Node) {
	for key, value := range f.mapping(node, owner.Value) {
		rule, inner := s.ruleFor(key.Value), f
		if rule == nil {
			f.unknownKey(key, s)
			continue
		}
		if f.device != nil {
			f.device.settings[f.prefix+key.Value] = f.valueAt(value)
			inner.prefix += key.Value + "."
		}
		rule(inner, key, value)
	}
}

func (s netplanSchema) ruleFor(key string) netplanRule {
	for keys, rule := range s {
		if keys.has(key) {
			return rule
		}
	}
	return nil
}

// unknownKey rejects a slip for a known key, or a misplaced one. Any other may be
// new, or a password that has lost its key, and so is not quoted.
func (f netplanFile) unknownKey(key *yaml.Node, schema netplanSchema) {
	var known words
	for _, keys := range slices.Sorted(maps.Keys(schema)) {
		known += keys
	}
	switch name := key.Value; {
	case netplanCommonKeys.has(name):
		f.reject(key.Line, "%s does not belong here, as if wrongly indented", quote(name))
	case known.suggestion(name) != "":
		f.reject(key.Line, "unknown key %s%s", quote(name), known.suggestion(name))
	case f.device == nil:
		f.reject(key.Line, `an unknown key stands under "network"`)
	default:
		f.doubt(key.Line, "unknown key")
	}
}
