#!/bin/sh
# Usage: stage.sh DIR ARCH VERSION
#
# Lays out all that is shipped: DIR/usr and DIR/etc as they are installed, and the installer beside
# them. The packages, the tarball and `make install` are all made from this, and list no files.
set -eu
umask 022

mkdir -p "$1/usr/share/doc/smartconfig"
stage=$(realpath "$1")
cd "$(dirname "$0")/../.."

make --silent --no-print-directory build BIN="$stage/usr/sbin" GOARCH="$2" VERSION="$3"
go run -trimpath ./analyzer/cmd/manual -share "$stage/usr/share"
gzip -9n "$stage"/usr/share/man/man8/*
cp README.md CHANGELOG.md docs/* "$stage/usr/share/doc/smartconfig"
# Once installed, the README lies among the pages, and there is no source for a link to lead to.
sed -i -z -E -e 's,]\(docs/,](,g' -e 's,\[([^]]*)]\(\.\./([^)]*)\),\1 (\2 in the source),g' \
	"$stage"/usr/share/doc/smartconfig/*.md
cp -RP scripts/package/files/. scripts/package/install.sh scripts/package/maintainer "$stage"

# Whatever the umask of the checkout was.
chmod -R u=rwX,go=rX "$stage"
