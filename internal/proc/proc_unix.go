//go:build unix

package proc

import (
	"os"
	"os/exec"
	"syscall"
)

// Shell returns the arguments that run line through the system's shell.
func Shell(line string) []string { return []string{"sh", "-c", line} }

func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	dieWithParent(cmd.SysProcAttr)
}

func killGroup(p *os.Process) error { return syscall.Kill(-p.Pid, syscall.SIGKILL) }
