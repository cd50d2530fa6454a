#!/bin/sh
# Prints the path of a tree of Debian's packages, first unpacking them into the user's cache if need
# be. It has both what goes on the image and the tools that build it. No maintainer script runs, and
# nothing is installed, so it needs no privileges. TREE/run starts one of its programs. Remove the
# tree to get Debian's newer packages.
set -eu

on_image='busybox-static util-linux lvm2 cryptsetup-bin mdadm btrfs-progs libgcc-s1 kmod nano ncurses-base'
on_image="$on_image console-data grub-pc-bin"
tools='grub-common kbd xorriso mtools cpio zstd'
# Only files are wanted from these, whose dependencies are all for installing them.
signed='shim-signed grub-efi-amd64-signed'

cache=${XDG_CACHE_HOME:-$HOME/.cache}/smartconfig
# Named for what it holds, so that a change to the lists is never served a stale tree.
tree=$cache/rescue-tree-$(echo "$on_image $tools $signed" | sha256sum | cut -c1-8)

# With lists of its own and an empty status, apt plans for a machine that has nothing.
private_apt() {
	program=$1
	shift
	"$program" -qq -o Dir::State::Lists="$work/lists" -o Dir::State::Status="$work/status" \
		-o Dir::Cache="$work" -o APT::Sandbox::User="$(id -un)" "$@"
}

# shellcheck disable=SC2046,SC2086 # One word a package.
fetch() {
	echo "unpacking Debian's packages for the rescue image, once"
	work=$(mktemp -d "$tree.XXXXXX")
	trap 'rm -rf "$work"' EXIT
	mkdir -p "$work/lists/partial" "$work/debs" "$work/tree/usr"
	: >"$work/status"
	private_apt apt-get update
	plan=$(private_apt apt-get --simulate --no-install-recommends install $on_image $tools)
	kernel=$(private_apt apt-cache depends linux-image-amd64 | awk '$1 == "Depends:" && $2 ~ /^linux-image/ { print $2 }')
	cd "$work/debs"
	private_apt apt-get download $kernel $signed $(echo "$plan" | awk '$1 == "Inst" { print $2 }')

	# Some packages have /bin and some /usr/bin. Merged, each file has one place.
	for dir in bin sbin lib lib64; do
		mkdir "$work/tree/usr/$dir"
		ln -s "usr/$dir" "$work/tree/$dir"
	done
	for deb in *.deb; do
		dpkg-deb --fsys-tarfile "$deb" | tar -x --keep-directory-symlink --no-same-owner -C "$work/tree"
		dpkg-deb --show "$deb" >>"$work/tree/packages.txt"
	done
	cat >"$work/tree/run" <<-'RUN'
		#!/bin/sh
		# Usage: run PROGRAM [ARGUMENT]...
		usr=${0%/*}/usr libraries=${0%/*}/usr/lib/x86_64-linux-gnu name=$1
		shift
		GCONV_PATH=$libraries/gconv exec "$libraries/ld-linux-x86-64.so.2" --library-path "$libraries" \
			--argv0 "$name" "$(PATH=$usr/sbin:$usr/bin command -v "$name")" "$@"
	RUN
	chmod +x "$work/tree/run"
	# Links such as depmod's to /bin/kmod must not lead out of the tree.
	find "$work/tree/usr/bin" "$work/tree/usr/sbin" -lname '/*' \
		-exec sh -c 'for link; do ln -sfr "$0$(readlink "$link")" "$link"; done' "$work/tree" {} +
	kernel=$(ls "$work/tree/lib/modules")
	"$work/tree/run" depmod --basedir "$work/tree" "$kernel"
	# One rename, so that an interrupted run leaves nothing that looks complete.
	mv -T "$work/tree" "$tree"
}

if [ "$(dpkg --print-architecture 2>/dev/null)" != amd64 ] || ! command -v apt-get >/dev/null; then
	echo "rescue: the image is built from Debian's packages, and needs apt-get on an amd64 Debian" >&2
	exit 1
fi
mkdir -p "$cache"
[ -d "$tree" ] || (fetch) >&2
echo "$tree"
