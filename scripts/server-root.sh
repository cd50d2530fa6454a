#!/bin/sh
# Prints the path of a freshly installed Debian server, first building it into the user's cache if
# need be. That takes root, about two minutes and 750 MB. Callers copy it, and never write to it.
# With --built it fails rather than build.
set -eu

packages=systemd,systemd-sysv,udev,dbus,libpam-systemd,openssh-server,sudo,nginx-light,cron
packages=$packages,apparmor,nftables,grub-pc-bin,grub2-common,linux-image-amd64,lvm2,cryptsetup-bin
packages=$packages,vim,attr,acl,man-db,bash-completion

cache=${XDG_CACHE_HOME:-$HOME/.cache}/smartconfig
# Named for what it holds, so that a change to the list is never served a stale root.
root=$cache/server-root-$(echo "$packages" | sha256sum | cut -c1-8)

build() {
	mmdebstrap=$("$(dirname "$0")/tools/ensure.sh" mmdebstrap)
	suite=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)

	# The machine's own package sources, so that no mirror is named here.
	set --
	for source in /etc/apt/sources.list /etc/apt/sources.list.d/debian.sources; do
		if [ -s "$source" ]; then set -- "$@" "$source"; fi
	done

	echo "building a Debian $suite server root, once"
	rm -rf --one-file-system "$root.partial"
	"$mmdebstrap" --quiet --mode=unshare --variant=important --include="$packages" \
		"$suite" "$root.partial" "$@"
	# One rename, so that an interrupted run leaves nothing that looks complete.
	mv -T "$root.partial" "$root"
}

[ -d "$root" ] || [ "${1-}" != --built ] || exit 1
mkdir -p "$cache"
exec 9>"$root.lock"
flock 9
[ -d "$root" ] || build >&2 9>&-
echo "$root"
