package probe

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// readWatch is a fanotify group that notes the files which are read in a view.
type readWatch int

// watchReads covers each overlay of a view.
func (v *view) watchReads() (readWatch, error) {
	const flags = unix.FAN_CLASS_NOTIF | unix.FAN_CLOEXEC | unix.FAN_NONBLOCK
	group, err := unix.FanotifyInit(flags, unix.O_RDONLY|unix.O_NONBLOCK|unix.O_CLOEXEC)
	if err != nil {
		return 0, fmt.Errorf("start fanotify: %w", err)
	}
	for _, path := range v.overlaid {
		err := unix.FanotifyMark(group, unix.FAN_MARK_ADD|unix.FAN_MARK_MOUNT, unix.FAN_OPEN, unix.AT_FDCWD, filepath.Join(viewDir, path))
		if err != nil {
			unix.Close(group)
			return 0, fmt.Errorf("watch %s: %w", path, err)
		}
	}
	return readWatch(group), nil
}

// paths are the machine's, since the supervisor has by now moved the view onto the root.
func (w readWatch) paths() (paths []string) {
	buffer := make([]byte, unix.FAN_EVENT_METADATA_LEN)
	for {
		_, err := unix.Read(int(w), buffer)
		if err != nil {
			return paths // The queue is empty.
		}
		var event unix.FanotifyEventMetadata
		_, err = binary.Decode(buffer, binary.NativeEndian, &event)
		if err != nil || event.Fd == unix.FAN_NOFD {
			continue
		}
		path, err := os.Readlink(fmt.Sprint("/proc/self/fd/", event.Fd))
		unix.Close(int(event.Fd))
		if err == nil {
			paths = append(paths, path)
		}
	}
}

func (w readWatch) close() { unix.Close(int(w)) }
