#!/bin/sh
# Usage: unpack-deb.sh PACKAGE DIR PROGRAM
#
# Unpacks a Debian package into DIR with the dependencies that this machine lacks, and writes
# DIR/run, which starts PROGRAM. No maintainer script runs. The package itself is kept as
# DIR/package.deb.
set -eu

package=$1
dir=$2
program=$3

mkdir -p "${dir%/*}"
work=$(mktemp -d "$dir.XXXXXX")
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/lists/partial" "$work/debs" "$work/tree"

# The machine's package lists may be stale or absent, and only root can refresh them: use our own.
private_apt() {
	apt-get -qq -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work" \
		-o APT::Sandbox::User="$(id -un)" "$@"
}

echo "unpacking Debian's $package, once"
private_apt update
plan=$(private_apt --simulate --no-install-recommends --reinstall install "$package")
# shellcheck disable=SC2046 # One word a package.
(cd "$work/debs" && private_apt download $(echo "$plan" | awk '$1 == "Inst" { print $2 }'))
for deb in "$work"/debs/*.deb; do
	dpkg -x "$deb" "$work/tree"
done
mv "$work/debs/$package"_*.deb "$work/tree/package.deb"

triplet=$(uname -m)-linux-gnu
cat >"$work/tree/run" <<RUN
#!/bin/sh
tree=\${0%/*}
export PATH="\$tree/usr/bin:\$PATH" LD_LIBRARY_PATH="\$tree/usr/lib/$triplet:\$tree/lib/$triplet:\$tree/usr/lib/$triplet/systemd"
exec "\$tree/usr/bin/$program" "\$@"
RUN
chmod +x "$work/tree/run"

# One rename, so that an interrupted run leaves nothing that looks complete.
mv -T "$work/tree" "$dir"
