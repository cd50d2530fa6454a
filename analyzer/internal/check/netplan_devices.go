package check

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// netplanDevices is what the files say together. netplan merges them, so any of them may supply a part of a device.
type netplanDevices struct {
	files  []string
	byName map[string]*netplanDevice
	// references name a device, and members are those of them that take it over.
	references []netplanValue
	members    []netplanMembership
	// managed is set if NetworkManager may stand in for networkd, and partial if some device may not have been seen.
	managed, partial bool
}

type netplanDevice struct {
	netplanValue // its name, where it is first defined
	kind         string
	settings     map[string]netplanValue // by keys such as "match.name"
}

type netplanValue struct {
	text  string
	where place
}

type netplanMembership struct {
	netplanValue
	owner *netplanDevice
}

func (f netplanFile) valueAt(node *yaml.Node) netplanValue {
	return netplanValue{node.Value, atLine(f.file, node.Line)}
}

func netplanRenderer(f netplanFile, key, value *yaml.Node) {
	f.demand(key, value, value.Value == "networkd" || value.Value == "NetworkManager", "networkd or NetworkManager")
	f.devices.managed = f.devices.managed || value.Value == "NetworkManager"
}

// netplanSection reads the devices of one kind.
func netplanSection(f netplanFile, kind, section *yaml.Node) {
	schema := netplanDeviceSchema(kind.Value)
	for name, definition := range f.mapping(section, kind.Value) {
		f.device = f.devices.byName[name.Value]
		switch {
		case name.Value == "renderer":
			netplanRenderer(f, name, definition)
			continue
		case strings.ContainsAny(name.Value, "*?[] \t"):
			f.reject(name.Line, `a device's name has a blank or a wildcard, which only "match" takes`)
			continue
		case f.device == nil || f.device.kind == "":
			f.device = &netplanDevice{f.valueAt(name), kind.Value, map[string]netplanValue{}}
			f.devices.byName[name.Value] = f.device
		case f.device.kind != kind.Value:
			f.reject(name.Line, "%s is already among the %s", quote(name.Value), f.device.kind)
			continue
		}
		schema.check(f, &yaml.Node{Value: "the device " + quote(name.Value)}, definition)
	}
}

// netplanPatchPorts takes every name under "openvswitch" for a device, as its patch ports are.
func netplanPatchPorts(f netplanFile, _, value *yaml.Node) {
	if f.devices.byName[value.Value] == nil {
		f.devices.byName[value.Value] = new(netplanDevice)
	}
	for _, child := range value.Content {
		netplanPatchPorts(f, nil, child)
	}
}

func netplanReference(f netplanFile, key, value *yaml.Node) {
	netplanText(f, key, value)
	f.devices.references = append(f.devices.references, f.valueAt(value))
}

func netplanMember(f netplanFile, key, value *yaml.Node) {
	netplanReference(f, key, value)
	f.devices.members = append(f.devices.members, netplanMembership{f.valueAt(value), f.device})
}

func netplanNumberByPort(f netplanFile, key, value *yaml.Node) {
	for port, number := range f.mapping(value, key.Value) {
		netplanReference(f, key, port)
		netplanNumber(f, key, number)
	}
}

// check looks for the faults that show only once every file has been read.
func (all *netplanDevices) check(p *pass) {
	if all.partial || len(all.byName) == 0 {
		return
	}
	severity := Blocker
	if p.awaitsFirstBoot() { // which may bring another file
		severity = Warning
	}
	reject := func(v netplanValue, format string, args ...any) {
		if path.Dir(v.where.path) == netplanDir {
			p.add(severity, v.where.with(all.files...), format+": "+netplanFails, args...)
		}
	}
	for _, r := range all.references {
		if all.byName[r.text] == nil {
			reject(r, "no file defines the device %s", quote(r.text))
		}
	}
	owners := map[string]*netplanDevice{}
	for _, m := range all.members {
		if first := cmp.Or(owners[m.text], m.owner); first != m.owner {
			reject(m.netplanValue, "%s is already a member of %s", quote(m.text), quote(first.text))
		} else {
			owners[m.text] = m.owner
		}
	}
	for _, name := range slices.Sorted(maps.Keys(all.byName)) {
		d := all.byName[name]
		for key := range d.required().all() {
			if !d.has(key) {
				reject(d.netplanValue, "the device %s has no %s", quote(name), key)
			}
		}
		if key := d.unevenOverride(); key != "" && !all.managed {
			reject(d.netplanValue, "the device %s needs the same %s in dhcp4-overrides and dhcp6-overrides", quote(name), key)
		}
	}
}

func (d *netplanDevice) has(key string) bool {
	_, set := d.settings[key]
	return set
}

func (d *netplanDevice) required() words {
	keys := map[string]words{"vlans": " id link ", "vrfs": " table ", "tunnels": " mode ", "wifis": " access-points "}[d.kind]
	if d.has("set-name") {
		keys += " match "
	}
	return keys
}

// unevenOverride returns a setting that differs between the two kinds of DHCP, for which networkd has only one.
func (d *netplanDevice) unevenOverride() string {
	isOn := func(text string) bool { return words(" true yes on y ").has(strings.ToLower(text)) }
	if !isOn(d.settings["dhcp4"].text) || !isOn(d.settings["dhcp6"].text) || d.settings["renderer"].text == "NetworkManager" {
		return ""
	}
	for key := range (netplanOverrideFlags + "route-metric hostname ").all() {
		four, six := d.settings["dhcp4-overrides."+key].text, d.settings["dhcp6-overrides."+key].text
		if netplanOverrideFlags.has(key) && isOn(cmp.Or(four, "yes")) != isOn(cmp.Or(six, "yes")) ||
			key == "route-metric" && leadingNumber(four) != leadingNumber(six) || key == "hostname" && four != six {
			return key
		}
	}
	return ""
}
