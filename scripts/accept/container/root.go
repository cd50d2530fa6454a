package container

import (
	"fmt"
	"os"
	"os/exec"
)

// copyRoot leaves out the kernel's modules and the translations, which are most
// of a server's bytes and of no use in a container.
func copyRoot(source, target string) error {
	if err := os.Mkdir(target, 0o755); err != nil {
		return err
	}
	const script = `tar -C "$1" --xattrs --numeric-owner --exclude=./usr/lib/modules --exclude=./usr/share/locale -c . |
		tar -C "$2" --xattrs --xattrs-include='*' --numeric-owner -xp`
	if output, err := exec.Command("bash", "-o", "pipefail", "-c", script, "copy", source, target).CombinedOutput(); err != nil {
		return fmt.Errorf("copy %s: %w\n%s", source, err, output)
	}
	return nil
}
