#!/bin/sh
# Usage: keymap [LAYOUT]
#
# Sets the keyboard's layout, or lists the layouts.
set -eu
cd /usr/share/keymaps

if [ ! -f "${1-}" ]; then
	echo "usage: keymap LAYOUT, which is one of:" * | fold -s >&2
	exit 2
fi
loadkmap <"$1"
echo "$1" >/run/keymap
