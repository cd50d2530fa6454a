package system

import (
	"strings"

	"smartconfig/analyzer/internal/check"
)

func hasCloudInit(p *check.Pass) bool {
	return p.Exists("/etc/cloud/cloud.cfg") && !p.Exists("/etc/cloud/cloud-init.disabled")
}

// AwaitsFirstBoot reports whether the root is an image, by cloud-init's state or by machine-id(5).
func AwaitsFirstBoot(p *check.Pass) bool {
	id, err := p.Read("/etc/machine-id")
	id = strings.TrimSpace(id)
	unset := id == "" || id == "uninitialized"
	if unset && err == nil {
		return true
	}
	return hasCloudInit(p) && !p.Exists("/var/lib/cloud/instance")
}

// MayBeProvisioned reports whether a boot may bring accounts and keys.
func MayBeProvisioned(p *check.Pass) bool { return hasCloudInit(p) || AwaitsFirstBoot(p) }
