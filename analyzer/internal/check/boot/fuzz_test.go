package boot_test

import (
	"testing"

	"smartconfig/analyzer/internal/check/boot"
	"smartconfig/analyzer/internal/check/checktest"
	"smartconfig/analyzer/internal/distro"
	"smartconfig/shared/crypttab"
	"smartconfig/shared/fstab"
)

func FuzzFstab(f *testing.F) {
	checktest.Fuzz(f, boot.Fstab, fstab.Path, `LABEL="a\040b" /x/ ext4,xfs ro,context="a,b" 0 2 # c`)
}

func FuzzCrypttab(f *testing.F) {
	checktest.Fuzz(f, boot.Crypttab, crypttab.Path, "v UUID=1 /key luks,nofail\nw /img")
}

func FuzzGRUB(f *testing.F) {
	checktest.Fuzz(f, boot.Loader, checktest.GRUBConfig, "if [ \"${a}\" = 'b' ]; then default='0>1'; elif x; then y; else submenu s { menuentry e { search --set=root u; linux (a)/b; }; }; fi\nfor a in b; do source $prefix/grub.cfg; done")
}

func FuzzLoaderEntry(f *testing.F) {
	checktest.Fuzz(f, boot.Loader, "/boot/loader/entries/a.conf", "linux /a\noptions root=PARTUUID=1 init=/b")
}

func FuzzGRUBDefaults(f *testing.F) {
	checktest.Fuzz(f, boot.GRUBDefaults, "/etc/default/grub", "GRUB_CMDLINE_LINUX=\"a $b\" c\nGRUB_X=(1)")
}

func FuzzUnit(f *testing.F) {
	checktest.Fuzz(f, boot.Units, distro.LocalUnits+"/a.service", "[Service]\nExecStart=\"-/a b\" \\\n c\nUser=x")
}
