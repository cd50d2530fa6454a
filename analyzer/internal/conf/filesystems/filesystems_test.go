package filesystems

import (
	"strings"
	"testing"

	"smartconfig/shared/fstab"
)

func TestValuesAreRefusedAsTheKernelDoes(t *testing.T) {
	for line, refused := range map[string]bool{
		"ext4 errors remount-ro": false, "ext3 errors remount-r0": true, "xfs errors any": false,
		"tmpfs size 50%": false, "tmpfs size 0x10k": false, "tmpfs size 2GB": true, "vfat umask 078": true,
	} {
		word := strings.Fields(line)
		if needs := RefusedValue(word[0], word[1], word[2]); (needs != "") != refused {
			t.Errorf("%s: needs %q", line, needs)
		}
	}
}

func TestAMountIsRemoteByItsTypeOrItsOptions(t *testing.T) {
	for line, want := range map[string]bool{"a /a fuse.sshfs": true, "a /a xfs _netdev": true, "a /a xfs": false} {
		if IsRemote(fstab.Parse(line)[0]) != want {
			t.Errorf("%s: got %v", line, !want)
		}
	}
}
