#!/bin/sh
# Usage: build.sh BIN IMAGE
#
# Builds the rescue image around the amd64 sc and mirror in BIN. It boots as a stick or a CD, from
# BIOS or UEFI, and under Secure Boot, since shim, GRUB and the kernel are as Debian signed them.
set -eu
umask 022

bin=$(realpath "$1")
image=$2
here=$(realpath "$(dirname "$0")")
most_bytes=64000000

tree=$("$here/fetch.sh")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
iso=$work/iso

add_system() {
	"$here/initramfs.sh" "$tree" "$bin" "$work/root"
	(cd "$work/root" && find . | sort | "$tree/run" cpio --quiet --create --format=newc --owner=+0:+0 -O ../initrd)
	"$tree/run" zstd -q -12 --long=25 "$work/initrd" -o "$iso/boot/initrd.img"
	cp "$tree"/boot/vmlinuz-* "$iso/boot/vmlinuz"
	cp "$bin/sc" "$here/../docs/rescue.md" "$tree/packages.txt" "$iso"
}

# GRUB joins initrds end to end, so this cpio header makes the plain file that follows it /bin/sc.
# GRUB's own "newc:" would do, but 2.06 leaves the name unterminated, which the kernel refuses.
add_sc_header() {
	printf 070701
	# inode, mode, uid, gid, links, time, size, two device numbers, name's size, checksum
	printf %08x 0 $((0100755)) 0 0 1 0 "$(wc -c <"$bin/sc")" 0 0 0 0 7 0
	printf 'bin/sc\0\0\0\0'
} >"$iso/boot/sc.header"

add_menu() {
	cp "$here/grub.cfg" "$iso/boot/grub"
	while read -r name _ title; do
		echo "menuentry '$title' { start KEYMAP=$name; }"
	done <"$here/keymaps.txt" >"$iso/boot/grub/keymaps.cfg"
}

add_bios() {
	"$tree/run" grub-mkimage --directory "$tree/usr/lib/grub/i386-pc" --format i386-pc-eltorito \
		--prefix /boot/grub --output "$iso/boot/grub/bios.img" \
		biosdisk iso9660 normal configfile linux serial terminal test echo
}

add_uefi() {
	# Debian's signed GRUB looks for this file to find its medium.
	echo "SmartConfig rescue" >"$iso/.disk/info"
	mkdir -p "$work/EFI/BOOT"
	cp "$tree/usr/lib/shim/shimx64.efi.signed" "$work/EFI/BOOT/BOOTX64.EFI"
	cp "$tree/usr/lib/grub/x86_64-efi-signed/gcdx64.efi.signed" "$work/EFI/BOOT/grubx64.efi"
	# sc rescue knows the label, and so does not take this for the machine's own EFI partition.
	"$tree/run" mformat -C -T $((($(du -sk --apparent-size "$work/EFI" | cut -f1) / 32 + 4) * 64)) -h 2 -s 32 -v SC_RESCUE -i "$work/efi.img"
	"$tree/run" mcopy -s -i "$work/efi.img" "$work/EFI" ::
}

join() {
	"$tree/run" xorriso -report_about WARNING -as mkisofs -r -J -V SMARTCONFIG -o "$work/image" \
		--grub2-mbr "$tree/usr/lib/grub/i386-pc/boot_hybrid.img" --mbr-force-bootable -partition_offset 16 \
		-append_partition 2 0xef "$work/efi.img" -appended_part_as_gpt \
		-c boot/catalog -b boot/grub/bios.img -no-emul-boot -boot-load-size 4 -boot-info-table --grub2-boot-info \
		-eltorito-alt-boot -e --interval:appended_partition_2:all:: -no-emul-boot "$iso"
}

mkdir -p "$iso/boot/grub" "$iso/.disk"
add_system
add_sc_header
add_menu
add_bios
add_uefi
join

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
