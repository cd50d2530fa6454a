package check

import (
	"net/netip"
	"strings"

	"go.yaml.in/yaml/v3"
)

const netplanRouteKeys words = " to via from on-link metric type scope table mtu congestion-window advertised-receive-window advertised-mss "

func (f netplanFile) checkRoute(route *yaml.Node) {
	reported, aimed := len(f.findings), false
	for key, value := range f.mapping(route, "a route") {
		name := key.Value
		aimed = aimed || name == "to"
		switch {
		case name == "to" && value.Value == "default":
		case name == "to" && !isRouteAddress(value.Value):
			f.reject(key.Line, `a route's "to" is neither an address nor "default"`)
		case (name == "via" || name == "from") && !isRouteAddress(value.Value):
			f.reject(key.Line, "a route's %q is no address", name)
		case !netplanRouteKeys.has(name):
			f.unknownKey(key, "a route", netplanRouteKeys, netplanDeviceKeys+"gateway gw destination ")
		}
	}
	if !aimed && len(f.findings) == reported {
		f.reject(route.Line, `a route has no "to"`)
	}
}

// isRouteAddress lets the C library's short forms pass, as in 0/0.
func isRouteAddress(text string) bool {
	host, _, _ := strings.Cut(text, "/")
	_, err := netip.ParseAddr(host)
	return err == nil || host != "" && strings.Count(host, ".") < 3 && strings.Trim(host, "0123456789.") == ""
}

func (f netplanFile) checkNameservers(servers *yaml.Node) {
	for key, value := range f.mapping(servers, "nameservers") {
		if key.Value != "addresses" && key.Value != "search" {
			f.reject(key.Line, "unknown key %s under \"nameservers\"", quote(key.Value))
			continue
		}
		for _, item := range f.scalars(key, value) {
			if _, err := netip.ParseAddr(item.Value); err != nil && key.Value == "addresses" {
				f.reject(item.Line, "a name server is no plain address, or a comma is missing")
			}
		}
	}
}
