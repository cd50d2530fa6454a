package container

import (
	_ "embed"
	"fmt"
	"os/exec"
	"strings"
	"syscall"
)

//go:embed janitor.sh
var janitorScript string

// startJanitor starts the process that destroys a container: when destroy is
// called, or when this process dies and so can no longer call it. The container's
// mounts are in a namespace of its own, and go with its last process.
func startJanitor(dir string, groups cgroups) (destroy func() error, err error) {
	var complaints strings.Builder
	janitor := exec.Command("sh", append([]string{"-c", janitorScript, "janitor", dir}, groups...)...)
	janitor.Stdout, janitor.Stderr = &complaints, &complaints
	janitor.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // out of reach of Ctrl-C
	lifeline, err := janitor.StdinPipe()
	if err != nil {
		return nil, err
	}
	return func() error {
		lifeline.Close()
		if err := janitor.Wait(); err != nil {
			return fmt.Errorf("%w: %s", err, &complaints)
		}
		return nil
	}, janitor.Start()
}
