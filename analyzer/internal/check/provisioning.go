package check

import "strings"

func (p *pass) hasCloudInit() bool {
	return p.exists("/etc/cloud/cloud.cfg") && !p.exists("/etc/cloud/cloud-init.disabled")
}

// awaitsFirstBoot reports whether the root is an image, by cloud-init's state or by machine-id(5).
func (p *pass) awaitsFirstBoot() bool {
	id, err := p.Read("/etc/machine-id")
	id = strings.TrimSpace(id)
	return err == nil && (id == "" || id == "uninitialized") || p.hasCloudInit() && !p.exists("/var/lib/cloud/instance")
}

// mayBeProvisioned reports whether a boot may bring accounts and keys.
func (p *pass) mayBeProvisioned() bool { return p.hasCloudInit() || p.awaitsFirstBoot() }
