#!/bin/sh
# Usage: run.sh [GO TEST FLAG]...
#
# Builds the packages, fetches what the acceptance tests need, and runs them. It needs root, but
# writes only to the user's cache and to a temporary directory.
set -eu
cd "$(dirname "$0")/../.."

if [ "$(id -u)" -ne 0 ]; then
	echo "accept: containers need root" >&2
	echo "hint: sudo env \"PATH=\$PATH\" make accept" >&2
	exit 1
fi

ACCEPT_PACKAGES=$(mktemp -d)
trap 'wait; rm -rf "$ACCEPT_PACKAGES"' EXIT
trap 'exit 1' HUP INT TERM

# On a new machine this mostly waits for the network and the disk, so the compiler runs meanwhile.
scripts/server-root.sh >/dev/null &
server_root=$!
ACCEPT_NSPAWN=$(scripts/tools/ensure.sh systemd-nspawn)
ACCEPT_SPREADSHEET=$(scripts/tools/ensure.sh spreadsheet.deb)
make --silent --no-print-directory package PACKAGES="$ACCEPT_PACKAGES" ARCHES="$(go env GOARCH)" FORMATS='deb tar'
wait "$server_root"
ACCEPT_ROOT=$(scripts/server-root.sh)

export ACCEPT_PACKAGES ACCEPT_NSPAWN ACCEPT_SPREADSHEET ACCEPT_ROOT
# The tests spend most of their time waiting, so more run at once than there are cores.
go test -trimpath -tags accept -count=1 -parallel=4 -timeout=30m "$@" ./scripts/accept/...
