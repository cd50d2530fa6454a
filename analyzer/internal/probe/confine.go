package probe

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"
)

// keptCapabilities act only on the view's own files, processes and network. The
// rest could mount, make a device, set the clock, load code or open a file by its handle.
var keptCapabilities = []int{
	unix.CAP_CHOWN, unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER, unix.CAP_FSETID,
	unix.CAP_KILL, unix.CAP_SETGID, unix.CAP_SETUID, unix.CAP_SETPCAP, unix.CAP_SYS_CHROOT,
	unix.CAP_NET_BIND_SERVICE, unix.CAP_NET_RAW, unix.CAP_NET_ADMIN,
}

// confine takes from the calling thread's children every way out of the view.
func confine() error {
	// Otherwise /proc/1 would lead to the supervisor's program and descriptors.
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return fmt.Errorf("close the supervisor to the command: %w", err)
	}
	// At a limit of 1, and no other, the kernel does not hand a crash to the machine's own collector.
	// Where the hard limit is 0 already, it cannot be raised.
	_ = unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{Cur: 1, Max: 1})
	if err := withholdDescriptors(); err != nil {
		return fmt.Errorf("close inherited files: %w", err)
	}
	if err := dropCapabilities(); err != nil {
		return fmt.Errorf("drop privileges: %w", err)
	}
	if err := filterSystemCalls(); err != nil {
		return fmt.Errorf("filter system calls: %w", err)
	}
	return nil
}

// withholdDescriptors keeps from the command the real files that sc's caller left open.
func withholdDescriptors() error {
	open, err := os.ReadDir("/proc/self/fd")
	if err != nil {
		return err
	}
	for _, descriptor := range open {
		number, _ := strconv.Atoi(descriptor.Name()) // The kernel lists only numbers.
		if number > unix.Stderr {
			unix.CloseOnExec(number)
		}
	}
	return nil
}

// dropCapabilities narrows the two sets from which a program that root starts gets its own.
func dropCapabilities() error {
	for capability := 0; ; capability++ {
		if slices.Contains(keptCapabilities, capability) {
			continue
		}
		err := unix.Prctl(unix.PR_CAPBSET_DROP, uintptr(capability), 0, 0, 0)
		if errors.Is(err, unix.EINVAL) {
			break // The kernel knows no more.
		}
		if err != nil {
			return err
		}
	}
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var sets [2]unix.CapUserData
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return err
	}
	sets[0].Inheritable = 0
	sets[1].Inheritable = 0
	return unix.Capset(&header, &sets[0])
}

// architectures are those, all little-endian, on which socket(2) is the only call that makes a socket of any family.
var architectures = map[string]uint32{
	"amd64":   unix.AUDIT_ARCH_X86_64,
	"arm64":   unix.AUDIT_ARCH_AARCH64,
	"arm":     unix.AUDIT_ARCH_ARM,
	"riscv64": unix.AUDIT_ARCH_RISCV64,
}

// filterSystemCalls refuses what no namespace divides: the kernel's keyrings, and
// sockets such as vsock and audit. io_uring could make those unseen.
func filterSystemCalls() error {
	architecture, known := architectures[runtime.GOARCH]
	if !known {
		return errors.New("not supported on " + runtime.GOARCH)
	}
	// The offsets in struct seccomp_data.
	const number, arch, firstArgument, thirdArgument = 0, 4, 16, 32
	const allow, refuse = unix.SECCOMP_RET_ALLOW, unix.SECCOMP_RET_ERRNO
	const noSuchCall = refuse | uint32(unix.ENOSYS)
	const firstX32Call = 0x40000000

	var f filter
	f.load(arch)
	f.answerUnless(unix.BPF_JEQ, architecture, noSuchCall)
	f.load(number)
	f.answerIf(unix.BPF_JGE, firstX32Call, noSuchCall)
	for _, call := range []uint32{unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, unix.SYS_IO_URING_SETUP} {
		f.answerIf(unix.BPF_JEQ, call, noSuchCall)
	}
	f.answerUnless(unix.BPF_JEQ, unix.SYS_SOCKET, allow)
	f.load(firstArgument)
	for _, family := range []uint32{unix.AF_UNIX, unix.AF_INET, unix.AF_INET6} {
		f.answerIf(unix.BPF_JEQ, family, allow)
	}
	f.answerUnless(unix.BPF_JEQ, unix.AF_NETLINK, refuse|uint32(unix.EAFNOSUPPORT))
	f.load(thirdArgument)
	for _, protocol := range []uint32{unix.NETLINK_ROUTE, unix.NETLINK_NETFILTER} {
		f.answerIf(unix.BPF_JEQ, protocol, allow)
	}
	f.answer(refuse | uint32(unix.EPROTONOSUPPORT))

	program := unix.SockFprog{Len: uint16(len(f)), Filter: &f[0]}
	_, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&program)))
	if errno != 0 {
		return errno
	}
	return nil
}

// filter is a seccomp program. Its tests compare the word that was last loaded.
type filter []unix.SockFilter

func (f *filter) load(offset uint32) {
	*f = append(*f, unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset})
}

func (f *filter) answer(verdict uint32) {
	*f = append(*f, unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: verdict})
}

func (f *filter) answerIf(test uint16, value, verdict uint32) {
	*f = append(*f, unix.SockFilter{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jf: 1})
	f.answer(verdict)
}

func (f *filter) answerUnless(test uint16, value, verdict uint32) {
	*f = append(*f, unix.SockFilter{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jt: 1})
	f.answer(verdict)
}
