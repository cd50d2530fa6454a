package reload

import (
	"smartconfig/analyzer/internal/distro"
	"smartconfig/shared/sysroot"
)

// Named is what the abandoned files named, and so may have left in the kernel.
type Named struct {
	// Keys are kernel settings.
	Keys []string `json:"keys,omitempty"`
	// Network has links and addresses.
	Network []string `json:"network,omitempty"`
}

// Add reads some files as they are now. It has to be called before they are put back.
func (n *Named) Add(root *sysroot.Root, paths []string) {
	for _, r := range concerned(paths) {
		switch {
		case r.Method == distro.SetKernel:
			n.Keys = append(n.Keys, parseKeys(textOf(root, r, paths))...)
		case r.LeavesLinks:
			n.Network = append(n.Network, namedIn(textOf(root, r, paths), readLinks())...)
		}
	}
}

// textOf joins those of some files that concern a reload.
func textOf(root *sysroot.Root, r *distro.Reload, paths []string) string {
	const largest = 1 << 20
	var all []byte
	for _, file := range paths {
		if r.Concerns(file) {
			text, _ := root.ReadFile(file, largest) // A directory or a deleted file names nothing.
			all = append(append(all, text...), '\n')
		}
	}
	return string(all)
}
