package check

import "testing"

func TestGRUB(t *testing.T) {
	const root = "UUID=" + rootUUID
	good, gone := menuEntry("new", "6.1", root), "menuentry old --id old {\n\tlinux /boot/gone\n}\n"
	script := func(text string) Overlay { return Overlay{grubCfg: file(text)} }
	saved := func(text, env string) Overlay {
		return with(script("if [ -s $prefix/grubenv ]; then load_env; fi\n"+
			`if [ "${next_entry}" ] ; then set default="${next_entry}"; else set default="${saved_entry}"; fi`+"\n"+text),
			Overlay{"/boot/grub/grubenv": file("# GRUB Environment Block\n" + env + "\n###")})
	}
	play(t, []scenario{
		{"typed by hand", script(crlf("# é\nv=6.1\nfunction f\n{ true; }\nmenuentry \"it's {\" { linux (hd0,1)/@/boot/vmlinuz-${v} \\\n\troot=" + root + "; }\n")), ""},
		{"another entry's kernel", script(good + gone), "warning " + grubCfg + ":6 this entry"},
		{"default by number", script("set default=1\n" + good + gone), "blocker " + grubCfg + ":7"},
		{"default in a submenu", script("default='more>old'\n" + good + "submenu more {\n" + good + gone + "}\n"), "blocker " + grubCfg + ":12"},
		{"saved default", saved(good+gone, "saved_entry=old"), "blocker " + grubCfg + ":8"},
		{"next boot only", saved(gone+good, "saved_entry=old\nnext_entry=new"), "warning " + grubCfg + ":4"},
		{"fallback that is not armed", script("if [ -n \"$count\" -a \"$ok\" = 0 ]; then default=1; fi\n" + gone + good), "blocker " + grubCfg + ":3"},
		{"default names nothing", script("set default=other\n" + good), "warning " + grubCfg + ":1 first one"},
		{"default settled at boot", script("if cpuid -l; then default=1; fi\n" + gone + good), "warning " + grubCfg + ":3\nunchecked " + grubCfg + ":0"},
		{"another system", script(good + "menuentry x --id osprober-x {\n linux /boot/gone\n}\n"), ""},
		{"sourced", with(script("source $prefix/custom.cfg\n"), Overlay{"/boot/grub/custom.cfg": file(gone)}), "blocker /boot/grub/custom.cfg:2"},
		{"hands over", script("configfile ($root)/grub/grub.cfg\n"), ""},
		{"emptied", script(""), "blocker " + grubCfg + ":0 no menu entry"},
		{"cut off", script("set timeout=5\n" + good[:len(good)-2]), "blocker " + grubCfg + ":2 syntax"},
		{"stray word", script("fi\n" + good), "warning " + grubCfg + ":1 syntax"},
		{"rescue by default", script(menuEntry("x", "6.1", root+" systemd.unit=rescue.target")), "blocker " + grubCfg + ":2 stop short"},
		{"deleted", Overlay{grubCfg: {}, "/boot/grub/i386-pc/core.img": file("x")}, "blocker " + grubCfg + ":0 missing"},
	})
}

func TestLoaderEntries(t *testing.T) {
	const old = "/boot/loader/entries/os-6.9.conf"
	entries := Overlay{
		"/boot/grub": {}, old: file("linux /gone\n"),
		"/boot/loader/entries/os-6.10.conf": file("# é\r\nlinux\t/vmlinuz-6.1\r\ninitrd /initrd.img-6.1 $tuned\noptions root=UUID=" + rootUUID + "\n"),
	}
	play(t, []scenario{
		{"the newest is the default", entries, "warning " + old + ":1"},
		{"chosen in loader.conf", with(entries, Overlay{"/boot/loader/loader.conf": file("default *6.9*\n")}), "blocker " + old + ":1"},
		{"chosen in grubenv", with(entries, Overlay{
			"/boot/grub2/grub.cfg": file("load_env\nset default=$saved_entry\nblscfg\n"), "/boot/grub2/grubenv": file("saved_entry=os-6.9\n"),
		}), "blocker " + old + ":1"},
		{"a default without its ending", with(entries, Overlay{"/boot/loader/loader.conf": file("default os-6.9\n")}), "warning " + old + ":1\nwarning /boot/loader/loader.conf:1 names no entry"},
		{"a default that may be an image", with(entries, Overlay{"/boot/loader/loader.conf": file("default new*\n"), "/boot/EFI/Linux/new.efi": file("x")}), "warning " + old + ":1"},
		{"a default whose tries are counted", with(entries, Overlay{
			old: {}, "/boot/loader/entries/os-6.9+2-1.conf": file("linux /gone\n"), "/boot/loader/loader.conf": file("default os-6.9.conf\n"),
		}), "blocker /boot/loader/entries/os-6.9+2-1.conf:1"},
		{"the newest has no tries left", with(entries, Overlay{old: {}, "/boot/loader/entries/os-7+0-3.conf": file("linux /gone\n")}), "warning /boot/loader/entries/os-7+0-3.conf:1"},
		{"a release after its candidate", with(entries, Overlay{old: {}, "/boot/loader/entries/os-6.10~rc1.conf": file("linux /gone\n")}), "warning /boot/loader/entries/os-6.10~rc1.conf:1"},
		{"the last kernel counts, blanks and all", with(entries, Overlay{old: file("linux /gone\nlinux /my kernel\n"), "/boot/my kernel": file("x")}), ""},
		{"read by no loader", Overlay{old: file("linux /gone\n")}, "warning " + old + ":1"},
	})
}

func TestGRUBDefaults(t *testing.T) {
	const name = "/etc/default/grub"
	setting := func(text string) Overlay { return Overlay{name: file(text + "\n")} }
	play(t, []scenario{
		{"usual", setting("GRUB_DISTRIBUTOR=`lsb_release -i -s || echo Debian`\nGRUB_CMDLINE_LINUX=\"$A root=$B\""), ""},
		{"open quote", setting(`GRUB_CMDLINE_LINUX="quiet`), "warning " + name + ":1 syntax"},
		{"curly quotes", setting("GRUB_CMDLINE_LINUX=“quiet splash”"), "warning " + name + ":1 command"},
		{"blanks around =", setting("GRUB_TIMEOUT = 5"), "warning " + name + ":1 command"},
		{"misspelt", setting("GRUB_TIMOUT=5"), "warning " + name + ":1 (GRUB_TIMEOUT?)"},
		{"absent root", setting("GRUB_CMDLINE_LINUX='root=UUID=" + absentUUID + "'"), "warning " + name + ":1 next update-grub"},
	})
}

func TestUnits(t *testing.T) {
	const app, override, target = localUnits + "/app.service", localUnits + "/ssh.service.d/x.conf", localUnits + "/default.target"
	service := func(text string) Overlay { return Overlay{app: file("[Service]\n" + text + "\n")} }
	play(t, []scenario{
		{"typed by hand", Overlay{app: file("\ufeff; é\r\n[Service]\r\n\tExecStart = \"/bin/bash\" -c \\\r\n# note\r\n  true\r\nExecStartPre=-/gone\nExecStartPre=+bash\n[X-Mine]\nTipe=1")}, ""},
		{"skipped without its program", service("ExecStart=/gone\n[Unit]\nConditionPathExists=/gone"), ""},
		{"misspelt key", service("Execstart=/bin/bash"), "warning " + app + ":0 no ExecStart\nwarning " + app + ":2 (ExecStart?)"},
		{"relative program", service("ExecStart=./run"), "warning " + app + ":2 full path"},
		{"missing user and file", service("ExecStart=/bin/bash\nUser=app\nEnvironmentFile=/etc/app"), "warning " + app + ":3 no user\nwarning " + app + ":4 /etc/app"},
		{"broken header", Overlay{app: file("[Service\n[Service]\nExecStart=/bin/bash\n")}, "warning " + app + ":1 will not start"},
		{"required by boot", with(service("ExecStart=/gone"), Overlay{localUnits + "/sysinit.target.requires/app.service": link(app)}), "blocker " + app + ":2 boot"},
		{"override without a reset", Overlay{override: file("[Service]\nExecStart=/bin/bash\n")}, "blocker " + override + ":2 second ExecStart"},
		{"override", Overlay{override: file("[Service]\nExecStart=\nExecStart=/bin/bash\n")}, ""},
		{"override without a section", Overlay{override: file("Restart=always\n")}, "warning " + override + ":1 before any section"},
		{"left by a removed package", Overlay{localUnits + "/multi-user.target.wants/old.service": link("/lib/systemd/system/old.service")}, ""},
		{"usual default", Overlay{target: link("/usr/lib/systemd/system/multi-user.target")}, ""},
		{"default is rescue", Overlay{target: link("/lib/systemd/system/rescue.target")}, "blocker " + target + ":0 rescue.target"},
		{"default is gone", Overlay{target: link("/lib/systemd/system/multiuser.target")}, "blocker " + target + ":0 does not exist"},
		{"default's target masked", Overlay{target: link("/lib/systemd/system/multi-user.target"), localUnits + "/multi-user.target": link("/dev/null")}, "blocker " + localUnits + "/multi-user.target:0 masked"},
		{"sshd masked", Overlay{localUnits + "/ssh.service": link("/dev/null")}, "warning " + localUnits + "/ssh.service:0 masked"},
	})
}

func TestNetplan(t *testing.T) {
	const name = "/etc/netplan/a.yaml"
	device := func(text string) Overlay {
		return Overlay{name: file("network:\n  version: 2\n  ethernets:\n    eth0:\n" + text + "\n")}
	}
	play(t, []scenario{
		{"typed by hand", device("      dhcp4: No # é\r\n      addresses: &a [192.0.2.2/24, \"2001:db8::2/64\"]\n    eth1: {addresses: *a}"), ""},
		{"only a comment", Overlay{name: file("# off\n")}, ""},
		{"tab", device("      dhcp4: true\n\tmtu: 1400"), "blocker " + name + ":5 invalid YAML"},
		{"lost indentation", device("      dhcp4: true\n    mtu: 1400"), "blocker " + name + ":6 must hold keys"},
		{"misspelt key", device("      adresses: []"), "blocker " + name + ":5 (addresses?)"},
		{"no prefix length", device("      addresses: [192.0.2.2]"), "blocker " + name + ":5 /length"},
		{"no list", device("      addresses: 192.0.2.2/24"), "blocker " + name + ":5 a list"},
		{"a key that may be new", device("      future-key: 1"), "warning " + name + ":5 unless it is new"},
		{"cut off", device(""), "blocker " + name + ":4 must hold keys"},
		{"bad flag", device("      dhcp4: ture"), "blocker " + name + ":5 true or false"},
	})
}
