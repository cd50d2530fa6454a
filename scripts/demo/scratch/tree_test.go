package scratch

import (
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"syscall"
	"testing"
)

func TestCopyKeepsFilesAndLinksAndSkipsFIFOs(t *testing.T) {
	want := Tree{
		{Path: "/etc/cron.d/job", Mode: 0o777, Content: []byte("true\n")},
		{Path: "/etc/localtime", Mode: fs.ModeSymlink, Content: []byte("/nowhere")},
	}
	root := t.TempDir()
	if err := want.Write(root); err != nil {
		t.Fatal(err)
	}
	if err := syscall.Mkfifo(filepath.Join(root, "etc/fifo"), 0o600); err != nil {
		t.Fatal(err)
	}
	got, err := ReadTree(root, "/etc")
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("ReadTree = %v, %v; want %v", got, err, want)
	}
}

func TestWriteNeverGoesThroughACopiedLink(t *testing.T) {
	outside := filepath.Join(t.TempDir(), "outside")
	tree := Tree{
		{Path: "/etc/hosts", Mode: fs.ModeSymlink, Content: []byte(outside)},
		{Path: "/etc/hosts", Mode: 0o644, Content: []byte("x")},
	}
	if err := tree.Write(t.TempDir()); err == nil {
		t.Error("Write succeeded over a link")
	}
	if _, err := os.Lstat(outside); err == nil {
		t.Error("Write created the link's target")
	}
}
