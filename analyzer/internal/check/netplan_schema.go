package check

import "maps"

// The keys and values in this file are from netplan(5), and were compared with netplan 0.106.

// netplanCommonKeys each have their places, and no release takes them in another.
const netplanCommonKeys words = " network version renderer ethernets wifis bridges bonds vlans tunnels modems vrfs " +
	"dhcp4 dhcp6 optional addresses gateway gateway4 gateway6 nameservers routes routing-policy match set-name mtu macaddress " +
	"interfaces parameters id link access-points to via metric search name netmask dns gw destination "

func netplanNetwork() netplanSchema {
	return netplanSchema{
		" version ":     netplanVersion,
		" renderer ":    netplanRenderer,
		" openvswitch ": netplanPatchPorts,
		" ethernets wifis bridges bonds vlans tunnels modems vrfs nm-devices dummy-devices virtual-ethernets ": netplanSection,
	}
}

func netplanDeviceSchema(kind string) netplanSchema {
	schema := netplanSchema{
		" dhcp4 dhcp6 optional critical ipv6-privacy ignore-carrier ": netplanFlag,

		" mtu ipv6-mtu ":      netplanNumber,
		" macaddress ":        netplanMAC,
		" addresses ":         listOf(netplanInterfaceAddress),
		" gateway4 gateway6 ": netplanGateway,
		" nameservers ":       netplanSchema{" addresses ": listOf(netplanAddress), " search ": listOf(netplanText)}.check,
		" routes ":            listOf(netplanRoute),
		" routing-policy ":    listOf(netplanPolicy),

		" renderer ":                oneOf(" networkd NetworkManager "),
		" accept-ra ":               oneOf(netplanBooleans + "kernel "),
		" activation-mode ":         oneOf(" manual off "),
		" ipv6-address-generation ": oneOf(" eui64 stable-privacy "),
		" dhcp-identifier ":         anyCaseOf(" duid mac "),
		" link-local ":              listOf(anyCaseOf(" ipv4 ipv6 ")),
		" optional-addresses ":      listOf(anyCaseOf(" ipv4-ll ipv6-ra dhcp4 dhcp6 static ")),
		" dhcp4-overrides dhcp6-overrides ": netplanSchema{
			netplanOverrideFlags: netplanFlag, " route-metric ": netplanNumber, " hostname use-domains ": netplanText,
		}.check,
		" auth ": netplanAuth().check,

		" ipv6-address-token ra-overrides networkmanager openvswitch hairpin port-mac-learning neigh-suppress ": netplanAnything,
	}
	if words(" ethernets wifis modems nm-devices ").has(kind) {
		maps.Copy(schema, netplanPhysical())
	}
	maps.Copy(schema, netplanOwnKeys(kind))
	return schema
}

const netplanOverrideFlags words = " use-dns use-ntp send-hostname use-hostname use-mtu use-routes "

func netplanPhysical() netplanSchema {
	return netplanSchema{
		" match ":    netplanSchema{" name ": netplanText, " macaddress ": netplanMAC, " driver ": netplanAnything}.check,
		" set-name ": netplanText,
		" wakeonlan emit-lldp receive-checksum-offload transmit-checksum-offload tcp-segmentation-offload " +
			"tcp6-segmentation-offload generic-segmentation-offload generic-receive-offload large-receive-offload ": netplanFlag,
		" wakeonwlan ": listOf(netplanText),
	}
}

func netplanOwnKeys(kind string) netplanSchema {
	switch kind {
	case "ethernets":
		return netplanSchema{
			" link ": netplanReference,
			" virtual-function-count embedded-switch-mode delay-virtual-functions-rebind infiniband-mode ": netplanText,
		}
	case "wifis":
		return netplanSchema{" regulatory-domain ": netplanText, " access-points ": netplanAccessPoints}
	case "modems":
		return netplanSchema{" apn auto-config device-id network-id number password pin sim-id sim-operator-id username ": netplanText}
	case "vlans":
		return netplanSchema{" id ": netplanVLANID, " link ": netplanReference}
	case "vrfs":
		return netplanSchema{" interfaces ": listOf(netplanMember), " table ": netplanNumber}
	case "bonds":
		return netplanSchema{" interfaces ": listOf(netplanMember), " parameters ": netplanBond().check}
	case "bridges":
		return netplanSchema{" interfaces ": listOf(netplanMember), " parameters ": netplanSchema{
			" ageing-time aging-time forward-delay hello-time max-age ": netplanText,
			" priority ": netplanNumber, " stp ": netplanFlag, " path-cost port-priority ": netplanNumberByPort,
		}.check}
	case "tunnels":
		return netplanSchema{" mode local remote link ttl key keys mark port peers id type-of-service mac-learning " +
			"ageing aging limit arp-proxy notifications short-circuit checksums extensions port-range flow-label do-not-fragment ": netplanAnything}
	case "virtual-ethernets":
		return netplanSchema{" peer ": netplanReference}
	}
	return nil
}

func netplanBond() netplanSchema {
	return netplanSchema{
		" mode ":           oneOf(" balance-rr active-backup balance-xor broadcast 802.3ad balance-tlb balance-alb balance-tcp balance-slb "),
		" primary ":        netplanReference,
		" arp-ip-targets ": listOf(netplanAddress),

		" all-members-active all-slaves-active ":                                                      netplanFlag,
		" min-links gratuitous-arp gratuitious-arp packets-per-member packets-per-slave resend-igmp ": netplanNumber, //nolint:misspell // netplan takes both
		" lacp-rate mii-monitor-interval transmit-hash-policy ad-select arp-interval arp-validate arp-all-targets up-delay " +
			"down-delay fail-over-mac-policy primary-reselect-policy learn-packet-interval ": netplanText,
	}
}

func netplanAuth() netplanSchema {
	return netplanSchema{
		" key-management ": oneOf(" none psk psk-sha256 eap eap-sha256 eap-suite-b-192 sae 802.1x "),
		" method ":         oneOf(" tls peap ttls leap pwd "),
		" password identity anonymous-identity ca-certificate client-certificate client-key client-key-password phase2-auth ": netplanText,
	}
}

func netplanAccessPoint() netplanSchema {
	return netplanSchema{
		" password ": netplanText, " bssid ": netplanMAC, " channel ": netplanNumber, " hidden ": netplanFlag,
		" mode ": oneOf(" infrastructure adhoc ap "), " band ": oneOf(" 5GHz 5G 2.4GHz 2.4G 6GHz "),
		" auth ": netplanAuth().check, " networkmanager ": netplanAnything,
	}
}

func netplanRouteSchema() netplanSchema {
	return netplanSchema{
		" to via from ": netplanRouteAddress,
		" on-link ":     netplanFlag,
		" scope ":       anyCaseOf(" global link host "),
		" type ":        anyCaseOf(" unicast anycast blackhole broadcast local multicast nat prohibit throw unreachable xresolve "),
		" metric table mtu congestion-window advertised-receive-window advertised-mss ": netplanNumber,
	}
}

func netplanPolicySchema() netplanSchema {
	return netplanSchema{" from to ": netplanRouteAddress, " table priority mark type-of-service ": netplanNumber}
}
