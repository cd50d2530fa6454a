#!/bin/sh
# Runs every fuzz target in turn, since go test takes only one at a time.
# Usage: fuzz.sh [TIME-FOR-EACH [DIRECTORY]...]
set -eu
cd "$(dirname "$0")/.."

time=${1:-30s}
[ $# -eq 0 ] || shift
grep -ro --include='*_test.go' '^func Fuzz[A-Za-z0-9]*' "${@:-.}" | while IFS=': ' read -r file _ target; do
	echo "== $target"
	go test -run='^$' -fuzz="^$target\$" -fuzztime="$time" "./$(dirname "$file")"
done
