#!/bin/sh
# Prints the path of a Debian server for virtual machines, first making it in the user's cache if
# need be. Root is locked, and alice has sudo. It is cut down to what boots quickly under emulation.
set -eu
here=$(dirname "$0")

server=$("$here/../server-root.sh")
root=$server-guest-$(sha256sum <"$0" | cut -c1-8)

inside() {
	# shellcheck disable=SC2016 # For the inner shell.
	unshare --mount sh -ec 'mount -t proc proc "$0/proc"; exec chroot "$0" env -i PATH=/usr/sbin:/usr/bin sh -e' "$work"
}

build() {
	work=$root.partial
	rm -rf --one-file-system "$work"
	cp -a "$server" "$work"
	(cd "$work/tmp" && apt-get -qq -o APT::Sandbox::User=root download busybox cryptsetup cryptsetup-initramfs)
	inside <<-'SCRIPT'
		kernel=$(ls /lib/modules)
		cd /lib/modules/$kernel/kernel
		rm -r sound drivers/gpu drivers/media drivers/net drivers/staging drivers/infiniband net/wireless
		rm -r /usr/share/locale/* /usr/share/doc/* /usr/share/vim
		depmod $kernel
		printf '%s\n' MODULES=list RESUME=none >/etc/initramfs-tools/conf.d/guest
		cat >/etc/initramfs-tools/hooks/guest <<-'HOOK'
		#!/bin/sh
		[ "$1" != prereqs ] || exit 0
		. /usr/share/initramfs-tools/hook-functions
		manual_add_modules virtio_pci virtio_blk ext4 xfs btrfs crc32c_generic dm-crypt xts ecb
		HOOK
		chmod +x /etc/initramfs-tools/hooks/guest
		DEBIAN_FRONTEND=noninteractive dpkg -i /tmp/*.deb
		rm /tmp/*.deb

		useradd -m -s /bin/bash -G sudo alice
		echo alice:wonderland | chpasswd
		passwd -l root
		echo 'alice ALL=(ALL) NOPASSWD: ALL' >/etc/sudoers.d/alice
		chmod 440 /etc/sudoers.d/alice
		systemctl -q disable nginx apparmor e2scrub_reap e2scrub_all.timer man-db.timer apt-daily.timer apt-daily-upgrade.timer fstrim.timer
		systemd-machine-id-setup
	SCRIPT
	# One rename, so that an interrupted run leaves nothing that looks complete.
	mv -T "$work" "$root"
}

[ -d "$root" ] || build >&2
echo "$root"
