package scope

import (
	"path"
	"slices"
	"testing"
)

func TestKeyFiles(t *testing.T) {
	for crypttab, want := range map[string][]string{
		"":                                       nil,
		"data UUID=1":                            nil,
		"data UUID=1 none luks\nb UUID=2 - luks": nil,
		"# data UUID=1 /etc/k\n  #a b /etc/k":    nil,
		"swap /dev/sda2 /dev/urandom swap":       nil,
		"data UUID=1 other keyscript=decrypt_derived":           nil,
		"data UUID=1 /dev/disk/by-label/usb:/k:5 keyscript=x":   nil,
		"\tdata\tUUID=1\t/etc/k\r\n":                            {"/etc/k"},
		"b UUID=2 /etc/z\na UUID=1 /etc//k luks\nc d /etc/z":    {"/etc/k", "/etc/z"},
		`data UUID=1 /etc/my\040key\0134 luks`:                  {"/etc/my key\v4", `/etc/my key\`},
		`data UUID=1 /etc/key\0401`:                             {"/etc/key\x01", "/etc/key 1"},
		"data UUID=1 /etc/k:LABEL=root\nb c /j:/dev/sda1":       {"/etc/k", "/j"},
		"data UUID=1 /etc/a:b":                                  {"/etc/a:b"},
		"data UUID=1 /etc/caf\xe9\u00a0k":                       {"/etc/caf\xe9\u00a0k"},
		"vol /dev/sda3 /etc/pass tcrypt,tcrypt-keyfile=/etc/tk": {"/etc/pass", "/etc/tk"},
	} {
		if got := KeyFiles([]byte(crypttab)); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", crypttab, got, want)
		}
	}
}

func FuzzKeyFiles(f *testing.F) {
	f.Add("a b /etc/my\\040key:UUID=1 tcrypt-keyfile=/k/../j\n# c d /e")
	f.Fuzz(func(t *testing.T, crypttab string) {
		keyFiles := KeyFiles([]byte(crypttab))
		s := mustNew(t, Inputs{KeyFiles: keyFiles})
		for _, file := range keyFiles {
			if file != path.Join("/", file) || !s.Digest(file) {
				t.Errorf("%q is not a clean, fingerprint-only path", file)
			}
		}
	})
}
