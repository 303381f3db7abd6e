//go:build unix

package proc

import (
	"os"
	"os/exec"
	"syscall"
)

// Shell returns the arguments that run line through the system's shell.
func Shell(line string) []string { return []string{"sh", "-c", line} }

// Isolate gives cmd a process group of its own, out of reach of the terminal's
// signals. The group is ended with cmd's context, which it must have.
func Isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return killGroup(cmd.Process) }
}

// tether ties cmd's life to this process and to its context.
func tether(cmd *exec.Cmd) {
	Isolate(cmd)
	dieWithParent(cmd.SysProcAttr)
}

func killGroup(p *os.Process) error { return syscall.Kill(-p.Pid, syscall.SIGKILL) }
