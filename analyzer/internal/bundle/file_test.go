package bundle

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"smartconfig/shared/entry"
	"smartconfig/shared/systest"
)

func fileLine(path, content string) string {
	return fmt.Sprintf("path %q kind=file mode=0644 size=%d sha256=%x\n%s\n", path, len(content), entry.Sum([]byte(content)), content)
}

var sound = `host "web1" 7
release "debian 12"
scope "exclude /etc/big\n"
unseen "/etc/nfs"
user "www" 33
group "adm" 4
path "/etc" kind=dir mode=0755
` + fileLine("/etc/a", "one\n") + `local "/etc/b" kind=link mode=0777 uid=33 gid=4 target="a"
fingerprint "/etc/c"
secret "/etc/d"
`

// pack returns an export file with a body, which it says has extra bytes more.
func pack(body string, extra int64) []byte {
	packer, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest))
	packed := packer.EncodeAll([]byte(body), nil)
	return append(header{int64(len(body)) + extra, int64(headerSize + len(packed))}.bytes(), packed...)
}

func admitBytes(t *testing.T, file []byte, pinned entry.Hash) (*Bundle, error) {
	t.Helper()
	dir := t.TempDir()
	systest.Write(t, filepath.Join(dir, "f"), string(file))
	return Admit(filepath.Join(dir, "f"), pinned, dir)
}

// Each file also has every fault that is looked for later, a wrong hash included.
func TestAdmissionGoesInOrder(t *testing.T) {
	bad := pack("nonsense\n", 0)
	huge := pack("nonsense\n", MaxUnpacked)
	for want, file := range map[string][]byte{
		"it is empty":                        nil,
		`not a file from "sc export"`:        []byte("#!/bin/sh\n"),
		"format 2, which is newer":           bytes.Replace(huge[:len(huge)-1], []byte("format 1"), []byte("format 2"), 1),
		"its header is damaged":              bytes.Replace(bad, []byte("unpacked 0"), []byte("unpacked -"), 1),
		"cut short, after 50 bytes":          bad[:50],
		"over the limit of 1.0 GiB":          huge[:len(huge)-1],
		"cut short, after 100 of":            bad[:100],
		"and should end after":               append(bad[:len(bad):len(bad)], 0),
		"its SHA-256 is not the one given":   bad,
		"it is longer than what it unpacks ": append(header{1, 4096}.bytes(), make([]byte, 4096-headerSize)...),
	} {
		if _, err := admitBytes(t, file, entry.Hash{}); err == nil || !strings.Contains(err.Error(), strings.TrimSpace(want)) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestStructureIsChecked(t *testing.T) {
	const dir = " kind=dir mode=0755\n"
	for _, c := range []struct {
		body  string
		extra int64
		want  string
	}{
		{sound + fileLine("/etc/x/../../root/f", ""), 0, "not a plain, absolute path"},
		{sound + fileLine("etc/f", ""), 0, "not a plain, absolute path"},
		{sound + fileLine("/etc/f\x00", ""), 0, "not a plain, absolute path"},
		{sound + fileLine("/etc/"+strings.Repeat("n", 256), ""), 0, "a name in it is too long"},
		{sound + fileLine("/etc/a", ""), 0, "repeated or out of order"},
		{sound + `path "/etc/e" kind=link mode=0777 target="/"` + "\n" + fileLine("/etc/e/root/f", ""), 0, `below "/etc/e", which is not a directory`},
		{sound + `path "/etc/e" kind=link mode=0777` + "\n", 0, "no link can have its target"},
		{sound + `path "/etc/e" kind=fingerprint` + "\n", 0, "no file, link or directory"},
		{sound + `path "/etc/e" kind=dir size=1` + "\n", 0, "a field that no dir has"},
		{sound + `path "/etc/e" kind=dir uid=4294967295` + "\n", 0, "no user can have its id"},
		{sound + `path "/etc/e" kind=dir xattr="system.posix_acl_access\x00x"` + "\n", 0, "ACL is malformed"},
		{sound + `path "/etc/e" kind=dir xattr="user.a\x001" xattr="user.a\x002"` + "\n", 0, "no file can have its attributes"},
		{sound + `path "/etc/e" kind=file size=9000000` + "\n", 9000001, "over the limit of 8.0 MiB a file"},
		{strings.Replace(sound, "one", "two", 1), 0, "does not match its hash"},
		{sound + `run "sh"` + "\n", 0, "makes no sense"},
		{sound + `scope "frobnicate"` + "\n", 0, "its scope rules"},
		{sound + strings.Repeat("x", maxLine+1), 0, "a line is over the limit"},
		{sound + strings.Repeat(`scope "`+strings.Repeat("#", 1<<20)+"\"\n", 33), 0, "over the limit of 32 MiB"},
		{sound, 1, "less than it declares"},
		{sound, -1, "more than it declares"},
		{sound + `path "/etc/e"` + dir, -int64(len(`path "/etc/e"` + dir)), "more than it declares"},
		{`path "/etc"` + dir, 0, "holds no configuration"},
	} {
		file := pack(c.body, c.extra)
		if _, err := admitBytes(t, file, entry.Sum(file)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestFreeSpaceIsCheckedBeforeTheHash(t *testing.T) {
	small, path := t.TempDir(), filepath.Join(t.TempDir(), "f")
	systest.Tmpfs(t, small, 1<<20)
	systest.Write(t, path, string(pack(sound, 2<<20)))
	if _, err := Admit(path, entry.Hash{}, small); err == nil || !strings.Contains(err.Error(), "has only 1.0 MiB free") {
		t.Error(err)
	}
}

// memory is a spool.
type memory struct{ bytes.Buffer }

func (m *memory) ReadAt(p []byte, at int64) (int, error) {
	return bytes.NewReader(m.Bytes()).ReadAt(p, at)
}

func TestAFileThatChangesOnceHashedIsRefused(t *testing.T) {
	hashed, read := pack(sound, 0), pack(strings.Replace(sound, "web1", "web2", 1), 0)
	h, err := readHeader(bytes.NewReader(read))
	systest.Must(t, err)
	if _, err := unpack(bytes.NewReader(read), h, entry.Sum(hashed), new(memory)); err == nil || !strings.Contains(err.Error(), "changed while") {
		t.Error(err)
	}
}

func TestStockZstdReadsAnExport(t *testing.T) {
	systest.NeedTools(t, "zstd")
	file := pack(sound, 0)
	s, err := admitBytes(t, file, entry.Sum(file))
	systest.Must(t, err)
	defer s.Close()
	dir := t.TempDir()
	written, err := s.Export(t.Context(), filepath.Join(dir, "again"), nil)
	systest.Must(t, err)
	want := fmt.Sprintf("%s%x  again\n%d 600\n", sound, written.Hash, written.Length)
	if got := systest.Shell(t, dir, "zstd -dc again; sha256sum again; stat -c '%s %a' again"); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
	for path, want := range map[string]bool{"/etc/new": true, "/etc/a": false, "/etc/d": false, "/etc/big/f": false, "/etc/nfs/f": false, "/boot/grub/grub.cfg": false} {
		if s.Lacks(path, false) != want {
			t.Errorf("Lacks(%s) is not %v", path, want)
		}
	}

	stopped, stop := context.WithCancel(t.Context())
	stop()
	_, err = s.Export(stopped, filepath.Join(dir, "stopped"), nil)
	if left, _ := os.ReadDir(dir); err == nil || len(left) != 1 {
		t.Errorf("an interrupted export gave %v, and left %v", err, left)
	}
}

// Whatever is accepted stays inside its own tree, and is accepted again once written.
func FuzzDecode(f *testing.F) {
	f.Add([]byte(sound))
	f.Add([]byte(sound + `path "/etc/e" kind=dir flags=immutable xattr="system.posix_acl_access\x00\x02\x00\x00\x00\x02\x00\x04\x00\x01\x00\x00\x00"` + "\n" + fileLine("/etc/e/f", "")))
	f.Fuzz(func(t *testing.T, body []byte) {
		s, err := decode(bytes.NewReader(body), int64(len(body)), new(memory))
		if err != nil {
			return
		}
		for i := range s.Items {
			it := &s.Items[i]
			content, err := it.Content()
			if err != nil || filepath.Join("/", it.Path) != it.Path || it.Kind == entry.File && entry.Sum(content) != it.Hash {
				t.Fatalf("accepted %q: %v", it.Path, err)
			}
			for dir := range entry.Above(it.Path) {
				if above := s.Item(dir); above != nil && above.Kind != entry.Dir {
					t.Fatalf("accepted %q below a %v", it.Path, above.Kind)
				}
			}
		}
		var again bytes.Buffer
		size, err := s.encode(t.Context(), &again, []string{"/"})
		systest.Must(t, err)
		if same, err := decode(&again, size, new(memory)); err != nil || len(same.Items) != len(s.Items) {
			t.Fatalf("written again: %v", err)
		}
	})
}

func FuzzUnpack(f *testing.F) {
	f.Add(pack(sound, 0))
	f.Fuzz(func(t *testing.T, file []byte) {
		h, err := readHeader(bytes.NewReader(file))
		if err != nil || h.unpacked > 1<<20 || h.checkLength(int64(len(file))) != nil {
			return
		}
		var spooled memory
		if _, _ = unpack(bytes.NewReader(file), h, entry.Sum(file), &spooled); int64(spooled.Len()) > h.unpacked {
			t.Fatalf("wrote %d bytes, having declared %d", spooled.Len(), h.unpacked)
		}
	})
}
