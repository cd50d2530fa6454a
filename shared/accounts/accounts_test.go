package accounts

import (
	"path"
	"slices"
	"testing"
)

const passwd = `root:x:0:0:root:/root:/bin/bash
toor:x:0:0::/root/:/bin/sh
daemon:x:1:1::/usr/sbin:/usr/sbin/nologin
sync:x:4:65534::/bin:/bin/sync
halt:x:7:0::/sbin:/sbin/halt
shutdown:x:6:0::/sbin:/sbin/shutdown
ftp:x:14:50::/srv/ftp:/bin/false ` + "\r" + `
# old:x:900:900::/home/old:/bin/sh

+nis:x:901:901::/home/nis:/bin/sh
+::::::
torn:x
huge:x:4294967296:0::/home/huge:/bin/sh
relative:x:1001:1001::home/relative:/bin/sh
homeless:x:1002:1002:::/bin/sh
ann:x:1000:1000:Ann,,,:/home//ann b/.:/usr/bin/zsh
ann:x:1003:1003::/home/nologin:/opt/nologin/sh
default:x:4294967294:1004::/home/default:`

func TestLoginHomes(t *testing.T) {
	want := []string{"/home/ann b", "/home/default", "/home/nologin", "/root"}
	if got := LoginHomes([]byte(passwd)); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNamesTakeTheFirstLineOrTheNumber(t *testing.T) {
	names := NewNames([]byte(passwd), []byte("wheel:x:0:ann,root\r\nroot:x:0:\nstaff:x:50\n"))
	for id, want := range map[uint32][2]string{
		0:          {"root", "wheel"},
		50:         {"50", "staff"},
		900:        {"900", "900"},
		901:        {"901", "901"},
		1003:       {"ann", "1003"},
		4294967294: {"default", "4294967294"},
	} {
		if got := [2]string{names.User(id), names.Group(id)}; got != want {
			t.Errorf("user and group %d are %q, want %q", id, got, want)
		}
	}
	if uid, ok := names.UID("ann"); uid != 1000 || !ok {
		t.Errorf("ann is %d, %v; want 1000", uid, ok)
	}
	for _, name := range []string{"", "staff", "torn", "huge", "+nis"} {
		if uid, ok := names.UID(name); ok {
			t.Errorf("%q is user %d", name, uid)
		}
	}
}

func TestMissingFilesGiveNumbers(t *testing.T) {
	for _, names := range []*Names{NewNames(nil, nil), {}} {
		if user, group := names.User(0), names.Group(7); user != "0" || group != "7" {
			t.Errorf("got %s:%s, want 0:7", user, group)
		}
	}
}

func FuzzPasswd(f *testing.F) {
	f.Add(passwd)
	f.Fuzz(func(t *testing.T, text string) {
		homes := LoginHomes([]byte(text))
		for i, home := range homes {
			if home != path.Join("/", home) || i > 0 && homes[i-1] >= home {
				t.Errorf("%q are not clean, absolute, sorted and distinct", homes)
			}
		}
		names := NewNames([]byte(text), []byte(text))
		for id, account := range identities([]byte(text)) {
			if _, ok := names.UID(account.Field(0)); !ok || names.User(id) != names.Group(id) {
				t.Errorf("%+v is missing from the names", account)
			}
		}
	})
}

func TestABookJoinsPasswdWithGroupAndShadow(t *testing.T) {
	book := NewBook(passwd, "sudo:x:27:bob, ann\nann:x:1000:\n", "root:!:1::::::\nann:$y$hash:1::::::\ntoor:$y$hash:1\n")
	ann := book.User("ann")
	if ann.UID != 1000 || !ann.InShadow || !ann.HasPassword || !slices.Equal(ann.Groups, []string{"sudo", "ann"}) {
		t.Errorf("ann is %+v", ann)
	}
	if book.User("root").HasPassword || book.User("toor").InShadow || book.User("torn") != nil {
		t.Error("a locked password or a broken line counts")
	}
	if !book.Partial {
		t.Error("the directives for NIS are overlooked")
	}
}
