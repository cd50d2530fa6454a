# Shows administrators any change that would stop a boot or a login, until it is mended.
# Only they can read the notice. No program is run, so nothing here can hold up a login.
# shellcheck shell=sh
case $- in
*i*)
	for smartconfig_notice in /run/smartconfig/notice /run/smartconfig/notice.sudo /run/smartconfig/notice.wheel /run/smartconfig/notice.admin; do
		if [ -x /usr/sbin/sc ] && [ -f "$smartconfig_notice" ] && [ -r "$smartconfig_notice" ]; then
			while IFS= read -r smartconfig_line; do printf '%s\n' "$smartconfig_line"; done <"$smartconfig_notice"
			break
		fi
	done
	unset smartconfig_notice smartconfig_line
	;;
esac
