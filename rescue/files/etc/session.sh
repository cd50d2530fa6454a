#!/bin/sh
# What the person at the console sees. When it ends, init starts it again.

export PATH=/bin HOME=/root TERM=linux EDITOR=nano PAGER=more DM_DISABLE_UDEV=1
# Ctrl-C is for the program in the foreground.
trap : INT

clear
[ -e /run/keymap ] || keymap "${KEYMAP:-us}"
echo "SmartConfig rescue. Keyboard: $(cat /run/keymap). Times are in UTC."
sc rescue
# If that asked for a reboot, init ends this script meanwhile.
sleep 1

echo
echo 'This is the shell of the stick. Try: sc rescue, keymap, reboot, poweroff.'
PS1='stick# ' exec sh
