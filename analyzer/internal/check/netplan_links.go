package check

import (
	"slices"

	"go.yaml.in/yaml/v3"
)

// netplanLinks is how devices refer to each other. netplan merges its files, so any of them may supply a part.
type netplanLinks struct {
	files      []string
	keys       map[string][]string // by device
	references []netplanName
	vlans      []netplanName
	// partial is set if some device may not have been seen.
	partial bool
}

// netplanName is a device's name where it stands.
type netplanName struct {
	name  string
	where place
}

func (f netplanFile) named(node *yaml.Node) netplanName {
	return netplanName{node.Value, atLine(f.file, node.Line)}
}

func (f netplanFile) checkDevice(kind string, id, device *yaml.Node) {
	keys := f.links.keys[id.Value]
	if kind == "vlans" && keys == nil {
		f.links.vlans = append(f.links.vlans, f.named(id))
	}
	for key, value := range f.mapping(device, "the device "+quote(id.Value)) {
		keys = append(keys, key.Value)
		if kind == "vlans" && key.Value == "link" {
			f.links.references = append(f.links.references, f.named(value))
		}
		f.checkSetting(key, value)
	}
	f.links.keys[id.Value] = keys
}

// definePorts takes every name under "openvswitch" for a device, as its patch ports are.
func (l *netplanLinks) definePorts(node *yaml.Node) {
	if _, defined := l.keys[node.Value]; !defined {
		l.keys[node.Value] = nil
	}
	for _, child := range node.Content {
		l.definePorts(child)
	}
}

func (l *netplanLinks) check(p *pass) {
	if l.partial {
		return
	}
	severity := Blocker
	if p.awaitsFirstBoot() { // which may bring another file
		severity = Warning
	}
	for _, r := range l.references {
		if _, defined := l.keys[r.name]; !defined {
			p.add(severity, r.where.with(l.files...), "no file defines the device %s"+netplanFails, quote(r.name))
		}
	}
	for _, vlan := range l.vlans {
		for _, key := range [...]string{"id", "link"} {
			if !slices.Contains(l.keys[vlan.name], key) {
				p.add(severity, vlan.where.with(l.files...), "the VLAN %s has no %s"+netplanFails, quote(vlan.name), key)
			}
		}
	}
}
