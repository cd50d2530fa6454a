#!/bin/sh
# Usage: janitor.sh DIR CGROUP...
#
# Waits for its input to close. Then it kills what runs in the cgroups, and removes them and DIR.
dir=$1
shift
cat >/dev/null

# If the tests have died, nobody reads what a command here may print.
trap '' PIPE

members() {
	find "$1" -name cgroup.procs -exec cat {} + 2>/dev/null
}

for cgroup; do
	tries=0
	until [ ! -d "$cgroup" ] || find "$cgroup" -depth -type d -delete 2>/dev/null; do
		for pid in $(members "$cgroup"); do
			# 0 stands for a process that has no pid in this namespace.
			[ "$pid" -eq 0 ] || kill -KILL "$pid" 2>/dev/null
		done
		tries=$((tries + 1))
		if [ "$tries" -gt 1200 ]; then
			echo "$cgroup is still in use"
			exit 1
		fi
		sleep 0.05
	done
done
rm -rf --one-file-system "$dir"
