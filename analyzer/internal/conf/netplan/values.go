package netplan

import (
	"net"
	"net/netip"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"smartconfig/analyzer/internal/conf"
)

// Each function in this file is, or makes, a valueRule. None quotes a value, which may be a password.

const booleans conf.Words = " true false yes no on off y n "

func anythingRule(reader, *yaml.Node, *yaml.Node) {}

// demand rejects any value but a single one for which holds is true.
func (f reader) demand(key, value *yaml.Node, holds bool, what conf.Prose) {
	if value.Kind != yaml.ScalarNode || !holds {
		f.reject(value.Line, "netplan/bad-value", "%s must be %s", key.Value, what)
	}
}

func textRule(f reader, key, value *yaml.Node) { f.demand(key, value, true, "a single value") }

func flagRule(f reader, key, value *yaml.Node) {
	f.demand(key, value, booleans.Has(strings.ToLower(value.Value)), "true or false")
}

// unsigned reads a number as netplan does, to which nothing is zero.
func unsigned(text string) (number uint64, ok bool) {
	number, err := strconv.ParseUint("0"+strings.TrimPrefix(text, "+"), 10, 32)
	return number, err == nil
}

// leadingNumber follows atoi(3), as netplan does for a version and for a prefix length.
func leadingNumber(text string) uint64 {
	text = strings.TrimPrefix(strings.TrimLeft(text, " \t"), "+")
	number, _ := unsigned(strings.TrimSuffix(text, strings.TrimLeft(text, "0123456789")))
	return number
}

func numberRule(f reader, key, value *yaml.Node) {
	_, ok := unsigned(value.Value)
	f.demand(key, value, ok, "a whole number")
}

func versionRule(f reader, key, value *yaml.Node) {
	f.demand(key, value, leadingNumber(value.Value) == 2, "2")
}

func vlanIDRule(f reader, key, value *yaml.Node) {
	id, ok := unsigned(value.Value)
	f.demand(key, value, ok && id <= 4094, "a number up to 4094")
}

func macRule(f reader, key, value *yaml.Node) {
	_, err := net.ParseMAC(value.Value)
	named := conf.Words(" permanent random stable stable-ssid preserve ").Has(value.Value) // since 1.0
	withColons := err == nil && strings.Contains(value.Value, ":")
	f.demand(key, value, named || withColons, "six pairs of hex digits, with colons")
}

func oneOf(choices conf.Words) valueRule {
	return func(f reader, key, value *yaml.Node) {
		_, slip := choices.Nearest(value.Value)
		listed := choices.Listed()
		switch {
		case choices.Has(value.Value), booleans.Has(strings.ToLower(value.Value)) && choices.Has("true"):
		case slip || value.Value == "":
			f.reject(value.Line, "netplan/bad-choice", "%s must be one of %s", key.Value, listed)
		default:
			f.doubt(value.Line, "netplan/unknown-choice", "%s is none of %s", key.Value, listed)
		}
	}
}

func anyCaseOf(choices conf.Words) valueRule {
	return func(f reader, key, value *yaml.Node) {
		if !choices.Has(strings.ToLower(value.Value)) {
			oneOf(choices)(f, key, value)
		}
	}
}

func listOf(rule valueRule) valueRule {
	return func(f reader, key, value *yaml.Node) {
		if value.Kind != yaml.SequenceNode {
			f.reject(key.Line, "netplan/not-list", "%s must be a list", key.Value)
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

func addressRule(f reader, key, value *yaml.Node) {
	f.demand(key, value, plainAddress(value.Value).IsValid(), "plain addresses, with commas between them")
}

func gatewayRule(f reader, key, value *yaml.Node) {
	address := plainAddress(value.Value)
	f.demand(key, value, address.IsValid() && address.Is4() == (key.Value == "gateway4"), "a plain address of its family")
}

// interfaceAddressRule takes an address, which may be the key of its own options.
func interfaceAddressRule(f reader, key, value *yaml.Node) {
	if value.Kind == yaml.MappingNode && len(value.Content) > 0 {
		keyRules{" label ": textRule, " lifetime ": oneOf(" forever 0 ")}.check(f, key, unaliased(value.Content[1]))
		value = value.Content[0]
	}
	host, length, _ := strings.Cut(value.Value, "/")
	if bits := leadingNumber(length); bits == 0 || bits > uint64(plainAddress(host).BitLen()) {
		f.reject(value.Line, "netplan/bad-address", "an address is malformed, or lacks its /length")
	}
}

// routeAddress disregards the length, as netplan does.
func routeAddress(text string) netip.Addr {
	host, _, _ := strings.Cut(text, "/")
	return plainAddress(host)
}

func routeAddressRule(f reader, key, value *yaml.Node) {
	if key.Value == "to" && value.Value != "default" && !routeAddress(value.Value).IsValid() {
		f.reject(key.Line, "netplan/route-bad-destination", `a route's "to" is neither an address nor "default"`)
	} else if key.Value != "to" && !routeAddress(value.Value).IsValid() {
		f.reject(key.Line, "netplan/route-bad-address", "a route's %q is no address", key.Value)
	}
}

// routeValues checks a route or a routing policy, and returns its values unless it has a fault.
func (f reader) routeValues(schema keyRules, key, node *yaml.Node) (values map[string]string) {
	reported := len(*f.problems)
	schema.check(f, key, node)
	if len(*f.problems) > reported {
		return nil
	}
	values, families := map[string]string{}, map[int]bool{}
	for key, value := range f.mapping(node, "", key.Value) {
		values[key.Value] = value.Value
		if conf.Words(" to via from ").Has(key.Value) && value.Value != "default" {
			families[routeAddress(value.Value).BitLen()] = true
		}
	}
	if len(families) > 1 {
		f.reject(node.Line, "netplan/route-mixed", "a route mixes IPv4 and IPv6")
		return nil
	}
	return values
}

func routeRule(f reader, key, value *yaml.Node) {
	route := f.routeValues(routeKeys(), key, value)
	unicast := route["type"] == "" || strings.EqualFold(route["type"], "unicast")
	switch {
	case route == nil:
	case route["to"] == "":
		f.reject(value.Line, "netplan/route-no-destination", `a route has no "to"`)
	case route["via"] == "" && unicast && strings.EqualFold(route["scope"], "global"), route["to"] == "default" && route["via"]+route["from"] == "":
		f.reject(value.Line, "netplan/route-no-gateway", `a route has no "via"`)
	}
}

func policyRule(f reader, key, value *yaml.Node) {
	if policy := f.routeValues(policyKeys(), key, value); policy != nil && policy["from"]+policy["to"] == "" {
		f.reject(value.Line, "netplan/policy-empty", `a routing policy has no "from" or "to"`)
	}
}

func accessPointsRule(f reader, key, value *yaml.Node) {
	for _, point := range f.mapping(value, "", key.Value) {
		accessPointKeys().check(f, key, point)
	}
}
