#!/bin/sh
# Stops every unit before its files go. Through an upgrade the old recorder keeps recording.
#
# dpkg passes "remove" or "upgrade"; rpm, how many versions will be left.
set -u

case $1 in
remove | 0) [ ! -d /run/systemd/system ] || systemctl stop 'smartconfig-*' scd-recorder.service ;;
esac
exit 0
