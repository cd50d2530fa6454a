//go:build accept

package accept

import (
	"testing"

	"smartconfig/scripts/accept/container"
)

func TestEditsWhileStoppedAreFound(t *testing.T) {
	t.Parallel()
	c := container.Recording(t)
	c.Run(`
		systemctl stop scd-recorder
		echo '# note' >>/etc/fstab
		echo new >/etc/new.conf
		rm /etc/issue.net
		chmod 600 /etc/crontab
		systemctl start scd-recorder`)
	c.AwaitBaseline()

	for path, what := range map[string]string{
		"/etc/fstab": "changed", "/etc/new.conf": "created", "/etc/issue.net": "deleted", "/etc/crontab": "mode 0644->0600",
	} {
		if e := c.Newest(path); e.What != what || e.Note != "while not watching" {
			t.Errorf("want %q while not watching, got %+v", what, e)
		}
	}
}

func TestQueueOverflowIsRecoveredFrom(t *testing.T) {
	t.Parallel()
	c := container.Recording(t)

	// The kernel merges an event with the one before it, so two files take turns.
	// The edit comes when the queue is full, and so only a rescan can find it.
	c.Run(`
		pid=$(` + recorderPID + `)
		kill -STOP $pid
		until grep -q '^State:.T' /proc/$pid/status; do :; done
		for ((i = $(</proc/sys/fs/inotify/max_queued_events); i > 0; i--)); do : >>/etc/issue; : >>/etc/issue.net; done
		echo '# note' >>/etc/fstab
		kill -CONT $pid`)
	c.AwaitRecorded()

	if e := c.Newest("/etc/fstab"); e.What != "changed" || e.Note != "found by rescan" {
		t.Errorf("want a change found by rescan, got %+v", e)
	}
	c.Await(container.RecorderJournal + " | grep overflow")
	expectLiveRecording(t, c, "/etc/crontab")
}

// expectLiveRecording edits a file, and checks that the recorder sees it happen.
func expectLiveRecording(t *testing.T, c *container.Container, path string) {
	t.Helper()
	c.Run("echo '# edited' >>" + path)
	c.AwaitRecorded()
	if e := c.Newest(path); e.What != "changed" || e.Origin != "auto" || e.Note != "" {
		t.Errorf("want a change seen as it happened, got %+v", e)
	}
}
