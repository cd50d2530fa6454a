//go:build vm

package qemu

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Overlay returns a disk that starts as a copy of an image, raw or .qcow2, and lasts as long as the test.
func Overlay(t *testing.T, image string) string {
	t.Helper()
	overlay := filepath.Join(t.TempDir(), "disk.qcow2")
	format := "raw"
	if filepath.Ext(image) == ".qcow2" {
		format = "qcow2"
	}
	imageTool(t, "create", "-f", "qcow2", "-F", format, "-b", image, overlay)
	return overlay
}

// Blank returns an empty disk of a size such as "64M".
func Blank(t *testing.T, size string) string {
	t.Helper()
	disk := filepath.Join(t.TempDir(), "blank.qcow2")
	imageTool(t, "create", "-f", "qcow2", disk, size)
	return disk
}

// Written reports whether a single byte has been written to an overlay.
func Written(t *testing.T, overlay string) bool {
	t.Helper()
	// The map lists each stretch of data with the file that holds it.
	return strings.Contains(imageTool(t, "map", overlay), overlay)
}

func imageTool(t *testing.T, args ...string) string {
	t.Helper()
	output, err := exec.Command("qemu-img", args...).CombinedOutput()
	if err != nil {
		t.Fatalf("qemu-img %v: %v\n%s", args, err, output)
	}
	return string(output)
}
