#!/bin/sh
# Usage: build.sh ARCH BIN IMAGE
#
# Builds the rescue image for amd64 or arm64 around the sc and mirror in BIN. It boots as a stick or
# a CD, from UEFI and on amd64 from BIOS too. It boots under Secure Boot, since shim, GRUB and the
# kernel are as Debian signed them.
set -eu
umask 022

arch=$1
bin=$(realpath "$2")
image=$3
here=$(realpath "$(dirname "$0")")
most_bytes=64000000
# Debian signs this kernel uncompressed, and under Secure Boot GRUB refuses a compressed copy.
[ "$arch" != arm64 ] || most_bytes=90000000

tree=$("$here/fetch.sh" "$arch")
tools=$("$here/fetch.sh")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
iso=$work/iso

add_system() {
	"$here/initramfs.sh" "$arch" "$bin" "$work/root"
	(cd "$work/root" && find . | sort | "$tools/run" cpio --quiet --create --format=newc --owner=+0:+0 -O ../initrd)
	"$tools/run" zstd -q -12 --long=25 "$work/initrd" -o "$iso/boot/initrd.img"
	cp "$tree"/boot/vmlinuz-* "$iso/boot/vmlinuz"
	cp "$bin/sc" "$here/../docs/rescue.md" "$here/../docs/rescue.png" "$tree/packages.txt" "$iso"
}

add_menu() {
	cp "$here/grub.cfg" "$iso/boot/grub"
	while read -r name _ title; do
		echo "menuentry '$title' { start KEYMAP=$name; }"
	done <"$here/keymaps.txt" >"$iso/boot/grub/keymaps.cfg"
}

add_bios() {
	"$tools/run" grub-mkimage --directory "$tree/usr/lib/grub/i386-pc" --format i386-pc-eltorito \
		--prefix /boot/grub --output "$iso/boot/grub/bios.img" \
		biosdisk iso9660 normal configfile linux serial terminal test echo
}

add_uefi() { # UEFI'S NAME FOR THE ARCHITECTURE
	# Debian's signed GRUB looks for this file to find its medium.
	echo "SmartConfig rescue" >"$iso/.disk/info"
	mkdir -p "$work/EFI/BOOT"
	cp "$tree/usr/lib/shim/shim$1.efi.signed" "$work/EFI/BOOT/$(echo "boot$1.efi" | tr '[:lower:]' '[:upper:]')"
	cp "$tree"/usr/lib/grub/*-efi-signed/"gcd$1.efi.signed" "$work/EFI/BOOT/grub$1.efi"
	# sc rescue knows the label, and so does not take this for the machine's own EFI partition.
	"$tools/run" mformat -C -T $((($(du -sk --apparent-size "$work/EFI" | cut -f1) / 32 + 4) * 64)) -h 2 -s 32 -v SC_RESCUE -i "$work/efi.img"
	"$tools/run" mcopy -s -i "$work/efi.img" "$work/EFI" ::
}

# The sc on the image is for other live systems. It is stored with zisofs, which Linux unpacks as it reads.
join() { # XORRISO'S OPTIONS FOR BIOS...
	"$tools/run" xorriso -report_about SORRY -as mkisofs -r -J -V SMARTCONFIG -o "$work/image" \
		-partition_offset 16 -append_partition 2 0xef "$work/efi.img" -appended_part_as_gpt -c boot/catalog \
		"$@" -e --interval:appended_partition_2:all:: -no-emul-boot "$iso" -- \
		-zisofs level=9:block_size=128k -set_filter --zisofs /sc --
}

mkdir -p "$iso/boot/grub" "$iso/.disk"
add_system
add_menu
case $arch in
amd64)
	add_bios
	add_uefi x64
	join --grub2-mbr "$tree/usr/lib/grub/i386-pc/boot_hybrid.img" --mbr-force-bootable \
		-b boot/grub/bios.img -no-emul-boot -boot-load-size 4 -boot-info-table --grub2-boot-info -eltorito-alt-boot
	;;
arm64)
	add_uefi aa64
	join
	;;
esac

bytes=$(wc -c <"$work/image")
if [ "$bytes" -gt $most_bytes ]; then
	echo "rescue: the image has $bytes bytes, and may have $most_bytes" >&2
	exit 1
fi
mv "$work/image" "$image"
cat <<DONE
built $image, $((bytes / 1000000)) MB
SHA-256: $(sha256sum <"$image" | cut -d' ' -f1)
To write it to a stick, erasing all that is on it (lsblk lists the disks):
  sudo dd if=$image of=/dev/sdX bs=4M conv=fsync
DONE
