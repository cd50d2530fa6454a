#!/bin/sh
# Usage: initramfs.sh TREE BIN DIR
#
# Lays out the image's root filesystem in DIR, from a tree of Debian's packages (see fetch.sh) and
# mirror in BIN. The boot menu adds sc.
set -eu
umask 022

tree=$1
bin=$2
root=$3
here=$(dirname "$0")
libraries=usr/lib/x86_64-linux-gnu

# Takes paths in the tree, and follows their links.
copy() {
	(cd "$tree" && cp -RL --parents "$@" "$root")
}

add_skeleton() {
	for dir in bin dev proc sys run/cryptsetup run/lock root mnt tmp usr/lib usr/share/keymaps lib64; do
		mkdir -p "$root/$dir"
	done
	ln -s usr/lib "$root/lib"
	ln -s bin "$root/sbin"
	ln -s ../bin "$root/usr/bin"
	ln -s ../bin "$root/usr/sbin"
	ln -s bin/busybox "$root/init"
	cp -R "$here/files/." "$root"
	mv "$root/bin/keymap.sh" "$root/bin/keymap"
	cp "$bin/mirror" "$root/bin"
}

add_programs() {
	for program in sbin/blkid sbin/lvm sbin/dmsetup sbin/cryptsetup sbin/mdadm sbin/modprobe bin/btrfs bin/nano; do
		cp -L "$tree/$program" "$root/bin"
		needed=$("$tree/$libraries/ld-linux-x86-64.so.2" --library-path "$tree/$libraries" --list "$tree/$program")
		for library in $(echo "$needed" | awk '$1 ~ /^lib.*/ && $2 == "=>" { print $1 }'); do
			copy "$libraries/$library"
		done
	done
	# cryptsetup's threads load libgcc as they end.
	copy "$libraries/libgcc_s.so.1" usr/lib/terminfo/l/linux
	cp "$tree/$libraries/ld-linux-x86-64.so.2" "$root/lib64"

	cp "$tree/bin/busybox" "$root/bin"
	for applet in $("$tree/bin/busybox" --list); do
		[ -e "$root/bin/$applet" ] || ln -s busybox "$root/bin/$applet"
	done
}

# shellcheck disable=SC2046,SC2086 # One word a module, and the patterns are to be expanded.
add_modules() {
	kernel=$(ls "$tree/lib/modules")
	patterns=$(grep -v '^#' "$here/modules.txt")
	# find fails on a pattern that matches nothing, as when a newer kernel has moved a driver.
	names=$(cd "$tree/lib/modules/$kernel/kernel" && find $patterns -name '*.ko' -exec basename -s .ko {} +)
	needed=$("$tree/run" modprobe --config /dev/null --dirname "$tree" --set-version "$kernel" --show-depends --all $names)
	copy $(echo "$needed" | sed -n 's|^insmod .*\(/lib/modules/[^ ]*\).*|usr\1|p' | sort -u)
	for index in builtin builtin.modinfo order; do
		copy "usr/lib/modules/$kernel/modules.$index"
	done
	"$tree/run" depmod --basedir "$root" "$kernel"
}

add_keymaps() {
	while read -r name source _; do
		"$tree/run" loadkeys --unicode --bkeymap "$tree"/usr/share/keymaps/i386/*/"$source.kmap.gz" >"$root/usr/share/keymaps/$name"
	done <"$here/keymaps.txt"
}

add_skeleton
add_programs
add_modules
add_keymaps
