#!/bin/sh
# Usage: ensure.sh TOOL
#
# Prints the path of a tool that a make target needs, first fetching it into the user's cache if need
# be. It installs nothing on the machine, so it needs no privileges.
set -eu

# Pinned here rather than in go.mod, so that their dependencies cannot move the product's.
golangci_lint_version=v2.15.0
nfpm_version=v2.46.3

cache=${XDG_CACHE_HOME:-$HOME/.cache}/smartconfig/tools
unpack_deb=$(dirname "$0")/unpack-deb.sh

have() {
	command -v "$1" >/dev/null
}

# Each from_* function sets $path, and fails if its source cannot supply the tool.

from_path() {
	path=$(command -v "$1")
}

from_go() { # PACKAGE VERSION
	path=$cache/$tool-$2/$tool
	[ -x "$path" ] && return
	echo "building $tool $2, once" >&2
	CGO_ENABLED=0 GOBIN=${path%/*} go install "$1@$2" >&2
}

from_debian() { # PACKAGE [PROGRAM]
	path=$cache/debian/$1/run
	[ -x "$path" ] && return
	have apt-get && "$unpack_deb" "$1" "${path%/*}" "${2:-$1}" >&2
}

from_conda() { # PACKAGE [PROGRAM]
	prefix=$cache/conda/$(echo "$1" | tr '=' -)
	path=$prefix/bin/${2:-$1}
	[ -x "$path" ] && return
	have micromamba && micromamba create -qy -p "$prefix" -c conda-forge "$1" >&2
}

over_root() { # KIND PACKAGE...
	root=$("$(dirname "$0")/../server-root.sh" --built "$1") || return
	shift
	path=$cache/layers/${root##*/}-$(echo "$*" | sha256sum | cut -c1-8)
	mkdir -p "${path%/*}"
	[ -d "$path" ] || "$unpack_deb" --over "$root" "$path" "$@" >&2
}

find_tool() {
	case $tool in
	golangci-lint) from_go github.com/golangci/golangci-lint/v2/cmd/golangci-lint "$golangci_lint_version" ;;
	nfpm) from_go github.com/goreleaser/nfpm/v2/cmd/nfpm "$nfpm_version" ;;
	systemd-nspawn) from_path "$tool" || from_debian systemd-container "$tool" ;;
	# What the checks are compared with, beyond the programs of a server.
	debian12-layer) over_root debian12 netplan.io systemd-boot ;;
	debian13-layer) over_root debian13 netplan-generator systemd-boot-tools systemd-cryptsetup sudo-rs ;;
	openssh-10.5) from_conda openssh=10.5 sshd ;;
	duckdb) from_path duckdb || from_conda duckdb-cli duckdb ;;
	grub-emu) from_debian grub-emu ;;
	# Debian's unrelated sc, beside which ours must install.
	spreadsheet.deb) from_debian sc && path=${path%/*}/package.deb ;;
	shellcheck) from_path shellcheck || from_debian shellcheck || from_conda shellcheck ;;
	restic) from_path restic || from_conda restic || from_debian restic ;;
	# SeaweedFS, the S3 server of the tests.
	weed) from_path weed || from_conda seaweedfs weed ;;
	aide | patch | mmdebstrap | time) from_path "$tool" || from_debian "$tool" ;;
	# Never the machine's own etckeeper, which is set up to act on the real /etc.
	etckeeper) from_debian etckeeper ;;
	etckeeper-layer) over_root debian12 etckeeper ;;
	*) from_path "$tool" ;;
	esac
}

tool=${1:?usage: ensure.sh TOOL}
# Jobs that run side by side may want the same tool, and only one of them must fetch it.
mkdir -p "$cache"
exec 9>"$cache/$tool.lock"
flock 9
if ! find_tool 9>&-; then
	echo "ensure.sh: $tool is not on this machine and could not be fetched" >&2
	exit 1
fi
echo "$path"
