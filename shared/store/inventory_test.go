package store_test

import (
	"errors"
	"testing"

	"golang.org/x/sys/unix"

	"smartconfig/shared/store/storetest"
	"smartconfig/shared/systest"
)

func TestRunsAreNotGuessedAfterAFailedRead(t *testing.T) {
	disk := storetest.NewDisk(t.TempDir(), 1)
	storetest.Record(t, disk.Home(), file("/etc/a", "content"))
	v := storetest.Read(t, disk.Home())
	_, err := v.Inventory()
	systest.Must(t, err)

	disk.Arm(storetest.Glitch, 0)
	if _, err := v.RunStarts(); !errors.Is(err, unix.EIO) {
		t.Errorf("got %v, after %d operations", err, disk.Operations())
	}
}
