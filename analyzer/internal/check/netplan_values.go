package check

import (
	"net"
	"net/netip"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Each function in this file is, or makes, a netplanRule. None quotes a value, which may be a password.

const netplanBooleans words = " true false yes no on off y n "

func netplanAnything(netplanFile, *yaml.Node, *yaml.Node) {}

// demand rejects any value but a single one for which holds is true.
func (f netplanFile) demand(key, value *yaml.Node, holds bool, what string) {
	if value.Kind != yaml.ScalarNode || !holds {
		f.reject(value.Line, "%s must be %s", key.Value, what)
	}
}

func netplanText(f netplanFile, key, value *yaml.Node) { f.demand(key, value, true, "a single value") }

func netplanFlag(f netplanFile, key, value *yaml.Node) {
	f.demand(key, value, netplanBooleans.has(strings.ToLower(value.Value)), "true or false")
}

// netplanUnsigned reads a number as netplan does, to which nothing is zero.
func netplanUnsigned(text string) (number uint64, ok bool) {
	number, err := strconv.ParseUint("0"+strings.TrimPrefix(text, "+"), 10, 32)
	return number, err == nil
}

// leadingNumber follows atoi(3), as netplan does for a version and for a prefix length.
func leadingNumber(text string) uint64 {
	text = strings.TrimPrefix(strings.TrimLeft(text, " \t"), "+")
	number, _ := netplanUnsigned(strings.TrimSuffix(text, strings.TrimLeft(text, "0123456789")))
	return number
}

func netplanNumber(f netplanFile, key, value *yaml.Node) {
	_, ok := netplanUnsigned(value.Value)
	f.demand(key, value, ok, "a whole number")
}

func netplanVersion(f netplanFile, key, value *yaml.Node) {
	f.demand(key, value, leadingNumber(value.Value) == 2, "2")
}

func netplanVLANID(f netplanFile, key, value *yaml.Node) {
	id, ok := netplanUnsigned(value.Value)
	f.demand(key, value, ok && id <= 4094, "a number up to 4094")
}

func netplanMAC(f netplanFile, key, value *yaml.Node) {
	_, err := net.ParseMAC(value.Value)
	named := words(" permanent random stable stable-ssid preserve ").has(value.Value) // since 1.0
	f.demand(key, value, named || err == nil && strings.Contains(value.Value, ":"), "six pairs of hex digits, with colons")
}

func oneOf(choices words) netplanRule {
	return func(f netplanFile, key, value *yaml.Node) {
		_, slip := choices.nearest(value.Value)
		listed := strings.Join(fields(string(choices)), ", ")
		switch {
		case choices.has(value.Value), netplanBooleans.has(strings.ToLower(value.Value)) && choices.has("true"):
		case slip || value.Value == "":
			f.reject(value.Line, "%s must be one of %s", key.Value, listed)
		default:
			f.doubt(value.Line, "%s is none of %s", key.Value, listed)
		}
	}
}

func anyCaseOf(choices words) netplanRule {
	return func(f netplanFile, key, value *yaml.Node) {
		if !choices.has(strings.ToLower(value.Value)) {
			oneOf(choices)(f, key, value)
		}
	}
}

func listOf(rule netplanRule) netplanRule {
	return func(f netplanFile, key, value *yaml.Node) {
		if value.Kind != yaml.SequenceNode {
			f.reject(key.Line, "%s must be a list", key.Value)
			return
		}
		for _, item := range value.Content {
			rule(f, key, unaliased(item))
		}
	}
}

// plainAddress follows inet_pton(3), which takes no zone. The result is invalid for any other text.
func plainAddress(text string) netip.Addr {
	if address, _ := netip.ParseAddr(text); address.Zone() == "" {
		return address
	}
	return netip.Addr{}
}

func netplanAddress(f netplanFile, key, value *yaml.Node) {
	f.demand(key, value, plainAddress(value.Value).IsValid(), "plain addresses, with commas between them")
}

func netplanGateway(f netplanFile, key, value *yaml.Node) {
	address := plainAddress(value.Value)
	f.demand(key, value, address.IsValid() && address.Is4() == (key.Value == "gateway4"), "a plain address of its family")
}

// netplanInterfaceAddress takes an address, which may be the key of its own options.
func netplanInterfaceAddress(f netplanFile, key, value *yaml.Node) {
	if value.Kind == yaml.MappingNode && len(value.Content) > 0 {
		netplanSchema{" label ": netplanText, " lifetime ": oneOf(" forever 0 ")}.check(f, key, unaliased(value.Content[1]))
		value = value.Content[0]
	}
	host, length, _ := strings.Cut(value.Value, "/")
	if bits := leadingNumber(length); bits == 0 || bits > uint64(plainAddress(host).BitLen()) {
		f.reject(value.Line, "an address is malformed, or lacks its /length")
	}
}

// routeAddress disregards the length, as netplan does.
func routeAddress(text string) netip.Addr {
	host, _, _ := strings.Cut(text, "/")
	return plainAddress(host)
}

func netplanRouteAddress(f netplanFile, key, value *yaml.Node) {
	if key.Value == "to" && value.Value != "default" && !routeAddress(value.Value).IsValid() {
		f.reject(key.Line, `a route's "to" is neither an address nor "default"`)
	} else if key.Value != "to" && !routeAddress(value.Value).IsValid() {
		f.reject(key.Line, "a route's %q is no address", key.Value)
	}
}

// routeValues checks a route or a routing policy, and returns its values unless it has a fault.
func (f netplanFile) routeValues(schema netplanSchema, key, node *yaml.Node) (values map[string]string) {
	reported := len(f.findings)
	if schema.check(f, key, node); len(f.findings) > reported {
		return nil
	}
	values, families := map[string]string{}, map[int]bool{}
	for key, value := range f.mapping(node, key.Value) {
		if values[key.Value] = value.Value; words(" to via from ").has(key.Value) && value.Value != "default" {
			families[routeAddress(value.Value).BitLen()] = true
		}
	}
	if len(families) > 1 {
		f.reject(node.Line, "a route mixes IPv4 and IPv6")
		return nil
	}
	return values
}

func netplanRoute(f netplanFile, key, value *yaml.Node) {
	route := f.routeValues(netplanRouteSchema(), key, value)
	unicast := route["type"] == "" || strings.EqualFold(route["type"], "unicast")
	switch {
	case route == nil:
	case route["to"] == "":
		f.reject(value.Line, `a route has no "to"`)
	case route["via"] == "" && unicast && strings.EqualFold(route["scope"], "global"), route["to"] == "default" && route["via"]+route["from"] == "":
		f.reject(value.Line, `a route has no "via"`)
	}
}

func netplanPolicy(f netplanFile, key, value *yaml.Node) {
	if policy := f.routeValues(netplanPolicySchema(), key, value); policy != nil && policy["from"]+policy["to"] == "" {
		f.reject(value.Line, `a routing policy has no "from" or "to"`)
	}
}

func netplanAccessPoints(f netplanFile, key, value *yaml.Node) {
	for _, point := range f.mapping(value, key.Value) {
		netplanAccessPoint().check(f, key, point)
	}
}
