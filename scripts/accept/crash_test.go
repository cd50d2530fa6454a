//go:build accept

package accept

import (
	"fmt"
	"testing"

	"smartconfig/scripts/accept/container"
)

func TestKilledDuringTheBaseline(t *testing.T) {
	t.Parallel()
	c := container.Recording(t)
	c.Run("mkdir /etc/many; seq 8000 | split -l 1 -a 4 - /etc/many/")

	// From before the recorder starts until it is stopped, the shell neither sleeps nor starts
	// a program. So it has as much of the CPU as the recorder, which has several batches to go.
	c.Run(`
		systemctl stop scd-recorder
		rm -rf /var/lib/smartconfig
		systemctl start scd-recorder &
		until [ -s /var/lib/smartconfig/objects/00000001.pack ]; do :; done
		for process in /proc/[0-9]*; do
			if [ $process/exe -ef /usr/sbin/scd-recorder ]; then pid=${process#/proc/}; fi
		done
		kill -STOP $pid
		recorded=$(sc log --json -n 0 /etc/many | wc -l) || true
		kill -KILL $pid
		[ $recorded -lt 8000 ]`)

	expectRestartAndConvergence(c)
	c.Expect("sc log --json -n 0 /etc/many | grep -c '\"kind\":\"file\"'", "8000")
}

func TestKilledDuringDpkg(t *testing.T) {
	t.Parallel()
	c := container.Recording(t)

	// dpkg puts conffiles in place just before postinst, so the recorder dies with those still to read.
	c.Run(`
		mkdir -p /srv/sample/{DEBIAN,etc/sample}
		cd /srv/sample
		seq 200 | split -l 1 - etc/sample/
		find etc -type f -printf '/%p\n' >DEBIAN/conffiles
		printf '%s\n' 'Package: sample' 'Version: 1' 'Architecture: all' 'Maintainer: none' 'Description: sample' >DEBIAN/control
		printf '%s\n' '#!/bin/sh -e' 'systemctl kill --signal=KILL scd-recorder' 'useradd --system sample' >DEBIAN/postinst
		chmod +x DEBIAN/postinst
		dpkg-deb --build . ../sample.deb
		dpkg -i ../sample.deb`)

	expectRestartAndConvergence(c)
	c.Expect("sc log --json -n 0 /etc/sample | grep '\"kind\":\"file\"' | grep -c '\"what\":\"created\"'", "200")
	c.Expect(fmt.Sprintf("sc show %d | grep -c '^+sample:'", c.Newest("/etc/passwd").ID), "1")
}

func expectRestartAndConvergence(c *container.Container) {
	c.Await("[ $(systemctl show --value -p NRestarts scd-recorder) -ge 1 ]")
	c.AwaitBaseline()
	c.AwaitRecorded()
	c.Run("sc fsck")
}
