#!/bin/sh
# Usage: [PREFIX=/usr/local] [DESTDIR=] install.sh [uninstall]
#
# Installs SmartConfig from the directory that holds this script, and starts recording. With
# DESTDIR it only places the files. Uninstalling keeps the history.
set -eu
umask 022

prefix=${PREFIX:-/usr/local}
prefix=${prefix%/}
destdir=${DESTDIR:+$(realpath -m "$DESTDIR")}
manifest=$prefix/lib/smartconfig/manifest
cd "$(dirname "$0")"

fail() {
	echo "install.sh: $1" >&2
	exit 1
}

# On the running machine, do as a package would.
maintain() { # SCRIPT ARGUMENT
	if [ -z "$destdir" ] && [ "$(id -u)" -eq 0 ] && systemd_reads_prefix; then "maintainer/$1.sh" "$2"; fi
}

systemd_reads_prefix() {
	[ "$prefix" = /usr ] || [ "$prefix" = /usr/local ]
}

# By a rename, since the file may be a program that is running.
place() { # SOURCE TARGET
	mkdir -p "${2%/*}"
	cp -P --remove-destination "$1" "$2.new"
	if [ ! -L "$1" ] && grep -qI /usr/ "$1"; then
		sed -E "s,/usr(/sbin/sc|/lib/smartconfig),$prefix\\1,g" "$1" >"$2.new"
	fi
	mv -fT "$2.new" "$2"
}

remove_each() {
	while IFS= read -r path; do rm -f "$destdir$path"; done
}

install_files() {
	[ -x usr/sbin/sc ] || fail "nothing to install here; in a checkout, use: make install"
	versions=1
	[ ! -f "$destdir$manifest" ] || versions=2
	mkdir -p "$destdir${manifest%/*}"
	find . ! -type d \( -path './usr/*' -o -path './etc/*' \) | sort | while IFS= read -r source; do
		case $source in
		./usr/*) target=$prefix${source#./usr} ;;
		*) target=${source#.} ;;
		esac
		place "$source" "$destdir$target"
		echo "$target" >&3
	done 3>"$destdir$manifest.new"
	# What an older version had, and this one has not.
	[ "$versions" -eq 1 ] || grep -vxFf "$destdir$manifest.new" "$destdir$manifest" | remove_each
	mv "$destdir$manifest.new" "$destdir$manifest"
	maintain postinstall "$versions"
	echo "installed SmartConfig in $destdir$prefix"
	systemd_reads_prefix || echo "systemd does not look for units in $prefix/lib/systemd/system, so nothing was started"
}

uninstall_files() {
	[ -f "$destdir$manifest" ] || fail "SmartConfig was not installed in $destdir$prefix by this script"
	maintain preremove 0
	remove_each <"$destdir$manifest"
	rm "$destdir$manifest"
	rmdir --ignore-fail-on-non-empty "$destdir$prefix/lib/smartconfig" "$destdir$prefix/share/doc/smartconfig"
	maintain postremove 0
}

# It is written into units, which would need it quoted.
case $prefix in
[!/]* | *[!A-Za-z0-9/._+-]*) fail "PREFIX must be an absolute path of letters, digits and ._+-" ;;
esac

case ${1-} in
'') install_files ;;
uninstall) uninstall_files ;;
*) fail "usage: [PREFIX=/usr/local] [DESTDIR=] install.sh [uninstall]" ;;
esac
