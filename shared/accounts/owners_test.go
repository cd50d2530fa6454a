package accounts_test

import (
	"testing"

	"smartconfig/shared/accounts"
	"smartconfig/shared/entry"
)

func TestRenumberReachesIntoACLsAndKeepsThemInOrder(t *testing.T) {
	const head, tail = "\x02\x00\x00\x00" + "\x01\x00\x06\x00\xff\xff\xff\xff", "\x20\x00\x04\x00\xff\xff\xff\xff"
	acl := head + "\x02\x00\x04\x00\x01\x00\x00\x00" + "\x02\x00\x06\x00\x02\x00\x00\x00" + "\x08\x00\x04\x00\x01\x00\x00\x00" + tail
	want := head + "\x02\x00\x06\x00\x08\x00\x00\x00" + "\x02\x00\x04\x00\x09\x00\x00\x00" + "\x08\x00\x04\x00\x15\x00\x00\x00" + tail
	original := entry.Metadata{UID: 1, GID: 2, Xattrs: []entry.Xattr{{Name: entry.AccessACL, Value: acl}}}
	got, err := accounts.Renumber(original, func(owner accounts.Owner) (uint32, error) {
		if owner.Class == accounts.User {
			return 10 - owner.ID, nil
		}
		return 20 + owner.ID, nil
	})
	if err != nil || got.UID != 9 || got.GID != 22 || got.Xattrs[0].Value != want || original.Xattrs[0].Value != acl {
		t.Errorf("got %#v, %v", got, err)
	}
}

func TestClash(t *testing.T) {
	ours := accounts.NewNames([]byte("root:x:0\nwww:x:33\n"), []byte("adm:x:4\n"))
	for passwd, want := range map[string]bool{
		"root:x:0\nwww:x:33\nnew:x:34\n": false,
		"root:x:0\n":                     false,
		"root:x:0\nwww:x:34\n":           true,
		"root:x:0\nother:x:33\n":         true,
	} {
		if owner, got := ours.Clash(accounts.NewNames([]byte(passwd), nil)); got != want || got && owner.ID != 33 {
			t.Errorf("%q: got %v, %v", passwd, owner, got)
		}
	}
}
