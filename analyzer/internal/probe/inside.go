package probe

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// init turns any program that links this package into a supervisor, if it was
// started as one. Go runs init on one locked thread, which confine relies on.
func init() {
	if len(os.Args) < 2 || os.Args[0] != supervisorName || os.Getpid() != 1 {
		return
	}
	const reportDescriptor = 3
	r, err := supervise(os.Args[1:])
	if err != nil {
		r.Failure = err.Error()
	}
	_ = json.NewEncoder(os.NewFile(reportDescriptor, "report")).Encode(r) // Only sc's death stops this.
	syscall.Exit(0)
}

func supervise(command []string) (report, error) {
	// A command that signals process 1 must not end the probe.
	signal.Notify(make(chan os.Signal, 1), unix.SIGHUP, unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGABRT)
	var o orders
	if err := json.NewDecoder(os.Stdin).Decode(&o); err != nil {
		return report{}, fmt.Errorf("read the orders: %w", err)
	}
	if err := setUpNetwork(o); err != nil {
		return report{}, fmt.Errorf("set up a network: %w", err)
	}
	// If memory runs out, the probe is to be killed before any real service.
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0)
	if err := enterView(); err != nil {
		return report{}, fmt.Errorf("enter the view: %w", err)
	}
	if err := furnish(); err != nil {
		return report{}, err
	}
	if err := confine(); err != nil {
		return report{}, err
	}
	_ = os.Chdir(string(o.Dir)) // If the view lacks it, the command starts in the root.
	r, err := runToEnd(command)
	r.Unreached = countUnreached()
	return r, err
}

// enterView covers the real root with the view, so that not even a second chroot
// leads back to it. Unlike pivot_root, this also works in an initramfs.
func enterView() error {
	if err := unix.Chdir(viewDir); err != nil {
		return err
	}
	if err := unix.Mount(".", "/", "", unix.MS_MOVE, ""); err != nil {
		return err
	}
	return unix.Chroot(".")
}

// devicesDir is the one mount on which a device can be opened.
const devicesDir = "/dev/.probe"

var (
	// memoryDevices have their minor numbers. They hold nothing.
	memoryDevices = map[string]uint32{"null": 3, "zero": 5, "full": 7, "random": 8, "urandom": 9}
	deviceLinks   = map[string]string{"fd": "/proc/self/fd", "stdin": "fd/0", "stdout": "fd/1", "stderr": "fd/2"}
	// runtimeDirs are made at boot, or only while a service runs, and programs refuse to test their config without them.
	runtimeDirs = []string{"/run/lock", "/run/sshd"}
)

// furnish gives the view what programs expect of a running system. It comes after
// enterView, so that none of the machine's links can lead it outside.
func furnish() error {
	const inert = unix.MS_RDONLY | unix.MS_NODEV | unix.MS_NOSUID | unix.MS_NOEXEC
	for _, m := range []struct {
		dir, kind string
		flags     uintptr
	}{{"/proc", "proc", inert}, {"/sys", "sysfs", inert}, {devicesDir, "tmpfs", unix.MS_NOSUID}} {
		if err := os.MkdirAll(m.dir, 0o755); err != nil {
			return err
		}
		if err := unix.Mount(m.kind, m.dir, m.kind, m.flags, ""); err != nil {
			return fmt.Errorf("mount %s: %w", m.dir, err)
		}
	}
	for name, minor := range memoryDevices {
		if err := makeDevice(name, minor); err != nil {
			return fmt.Errorf("make /dev/%s: %w", name, err)
		}
	}
	if err := unix.Mount("", devicesDir, "", unix.MS_REMOUNT|unix.MS_BIND|unix.MS_RDONLY, ""); err != nil {
		return fmt.Errorf("close %s: %w", devicesDir, err)
	}
	// Whatever the machine has under these names will do.
	for name, target := range deviceLinks {
		_ = os.Symlink(target, "/dev/"+name)
	}
	for _, dir := range runtimeDirs {
		_ = os.MkdirAll(dir, 0o755)
	}
	return nil
}

func makeDevice(name string, minor uint32) error {
	const memoryMajor = 1
	node, path := devicesDir+"/"+name, "/dev/"+name
	if err := unix.Mknod(node, unix.S_IFCHR, int(unix.Mkdev(memoryMajor, minor))); err != nil {
		return err
	}
	if err := unix.Chmod(node, 0o666); err != nil {
		return err
	}
	if err := os.RemoveAll(path); err != nil {
		return err
	}
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		return err
	}
	return unix.Mount(node, path, "", unix.MS_BIND, "")
}

// runToEnd waits for the command, and meanwhile reaps its orphans.
func runToEnd(command []string) (report, error) {
	null, err := os.Open(os.DevNull)
	if err != nil {
		return report{}, err
	}
	pid, err := start(command, null)
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		fmt.Printf("%s: not found\n", command[0])
		return report{Status: statusNotFound, NotFound: true}, nil
	}
	if err != nil {
		fmt.Println(err)
		return report{Status: statusCannotRun}, nil
	}
	for {
		var status unix.WaitStatus
		ended, err := unix.Wait4(-1, &status, 0, nil)
		switch {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			return report{}, fmt.Errorf("wait for the command: %w", err)
		case ended == pid && status.Signaled():
			return report{Status: statusSignalled + int(status.Signal())}, nil
		case ended == pid:
			return report{Status: status.ExitStatus()}, nil
		}
	}
}

func start(command []string, stdin *os.File) (pid int, err error) {
	// The caller's PATH may be that of a rescue system, laid out otherwise than the machine.
	const usualPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
	if err := os.Setenv("PATH", strings.TrimPrefix(os.Getenv("PATH")+":"+usualPath, ":")); err != nil {
		return 0, err
	}
	program, err := exec.LookPath(command[0])
	if err != nil {
		return 0, err
	}
	files := []uintptr{stdin.Fd(), uintptr(unix.Stdout), uintptr(unix.Stderr)}
	pid, err = syscall.ForkExec(program, command, &syscall.ProcAttr{Env: os.Environ(), Files: files})
	if err != nil {
		return 0, &fs.PathError{Op: "run", Path: program, Err: err}
	}
	return pid, nil
}
