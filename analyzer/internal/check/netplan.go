package check

import (
	"fmt"
	"iter"
	"net/netip"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// The keys of netplan's YAML reference.
const (
	netplanDeviceKinds words = " ethernets wifis bridges bonds vlans tunnels modems vrfs nm-devices dummy-devices virtual-ethernets "
	netplanTopKeys           = netplanDeviceKinds + "version renderer openvswitch "
	netplanFlags       words = " dhcp4 dhcp6 optional critical wakeonlan ipv6-privacy ignore-carrier emit-lldp "
	netplanDeviceKeys        = netplanFlags + "addresses gateway4 gateway6 nameservers routes routing-policy match set-name mtu " +
		"macaddress renderer accept-ra link-local dhcp-identifier dhcp4-overrides dhcp6-overrides activation-mode " +
		"optional-addresses ipv6-mtu ipv6-address-generation ipv6-address-token ra-overrides interfaces parameters id link " +
		"access-points auth networkmanager openvswitch mode local remote key keys peer peers port mark ttl table apn pin " +
		"auto-config device-id network-id number password sim-id sim-operator-id username wakeonwlan regulatory-domain " +
		"receive-checksum-offload transmit-checksum-offload tcp-segmentation-offload tcp6-segmentation-offload " +
		"generic-segmentation-offload generic-receive-offload large-receive-offload virtual-function-count " +
		"embedded-switch-mode delay-virtual-functions-rebind infiniband-mode hairpin port-mac-learning neigh-suppress " +
		"type-of-service mac-learning ageing aging limit arp-proxy notifications short-circuit checksums extensions " +
		"port-range flow-label do-not-fragment "
)

// checkNetplan looks for what makes netplan reject its files, all of them at once.
func checkNetplan(p *pass) {
	for _, file := range p.glob("/etc/netplan/*.yml") {
		p.add(Warning, at(file), "does not end in .yaml: netplan does not read it")
	}
	links := &netplanLinks{keys: map[string][]string{}}
	read := func(p *pass, dir string) {
		for _, file := range p.glob(dir + "/*.yaml") {
			links.files = append(links.files, file)
			if text, state := p.text(file); state == present {
				netplanFile{p, file, links}.check(text)
			}
		}
		links.partial = links.partial || len(p.findings.AtLeast(Blocker)) > 0 || len(p.findings.AtLeast(Warning)) < len(p.findings)
	}
	if read(p, "/etc/netplan"); len(links.references)+len(links.vlans) == 0 {
		return
	}
	// The other directories only supply definitions.
	references, vlans := links.references, links.vlans
	read(p.quiet(), "/lib/netplan")
	read(p.quiet(), "/run/netplan")
	links.references, links.vlans = references, vlans
	links.check(p)
}

type netplanFile struct {
	*pass
	file  string
	links *netplanLinks
}

const netplanFails = ": netplan configures no network at boot"

func (f netplanFile) reject(line int, format string, args ...any) {
	f.add(Blocker, atLine(f.file, line), format+netplanFails, args...)
}

func (f netplanFile) check(text string) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		line := 0
		_, _ = fmt.Sscanf(err.Error(), "yaml: line %d:", &line) // the rest may quote the file, and not all have a line
		f.reject(line, "invalid YAML, often a tab or wrong indentation")
		return
	}
	if len(document.Content) == 0 || document.Content[0].Tag == "!!null" {
		return
	}
	for key, network := range f.mapping(document.Content[0], "the file") {
		if key.Value != "network" {
			f.reject(key.Line, "%s stands outside \"network\"", quote(key.Value))
			continue
		}
		for key, value := range f.mapping(network, "network") {
			f.checkSection(key, value)
		}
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

func (f netplanFile) checkSection(key, value *yaml.Node) {
	switch name := key.Value; {
	case !netplanTopKeys.has(name):
		f.reject(key.Line, "unknown key %s%s under \"network\"", quote(name), netplanTopKeys.suggestion(name))
	case name == "version" && value.Value != "2":
		f.reject(key.Line, "version must be 2")
	case name == "renderer" && !words(" networkd NetworkManager sriov ").has(value.Value):
		f.reject(key.Line, "renderer must be networkd or NetworkManager")
	case name == "openvswitch":
		f.links.definePorts(value)
	case netplanDeviceKinds.has(name):
		for id, device := range f.mapping(value, name) {
			if id.Value != "renderer" {
				f.checkDevice(name, id, device)
			}
		}
	}
}

func (f netplanFile) checkSetting(key, value *yaml.Node) {
	switch name := key.Value; {
	case netplanFlags.has(name):
		if !words(" true false yes no on off y n ").has(strings.ToLower(value.Value)) {
			f.reject(key.Line, "%s must be true or false", name)
		}
	case name == "addresses":
		for _, address := range f.scalars(key, value) {
			if _, err := netip.ParsePrefix(address.Value); err != nil {
				f.reject(address.Line, "an address is malformed, or lacks its /length")
			}
		}
	case name == "gateway4" || name == "gateway6":
		if address, err := netip.ParseAddr(value.Value); err != nil || address.Is4() != (name == "gateway4") {
			f.reject(key.Line, "%s is no plain address", name)
		}
	case name == "routes":
		for _, route := range f.items(key, value) {
			f.checkRoute(route)
		}
	case name == "interfaces":
		for _, member := range f.scalars(key, value) {
			f.links.references = append(f.links.references, f.named(member))
		}
	case name == "nameservers":
		f.checkNameservers(value)
	case !netplanDeviceKeys.has(name):
		f.unknownKey(key, "a device", netplanDeviceKeys, netplanDeviceKinds+"to via search netmask dns name ")
	}
}

// unknownKey rejects a slip for a known key, or a misplaced one. Any other may be new.
func (f netplanFile) unknownKey(key *yaml.Node, owner string, known, misplaced words) {
	if name := key.Value; known.suggestion(name) != "" || misplaced.has(name) {
		f.reject(key.Line, "unknown key %s%s for %s", quote(name), known.suggestion(name), owner)
	} else {
		f.add(Warning, atLine(f.file, key.Line), "unknown key %s for %s: unless it is new, netplan configures no network at boot", quote(name), owner)
	}
}

// scalars returns the plain items of a value that must be a list.
func (f netplanFile) scalars(key, value *yaml.Node) []*yaml.Node {
	return slices.DeleteFunc(f.items(key, value), func(item *yaml.Node) bool { return item.Kind != yaml.ScalarNode })
}

func (f netplanFile) items(key, value *yaml.Node) (items []*yaml.Node) {
	if value.Kind != yaml.SequenceNode {
		f.reject(key.Line, "%s must be a list", key.Value)
		return nil
	}
	for _, item := range value.Content {
		items = append(items, unaliased(item))
	}
	return items
}
