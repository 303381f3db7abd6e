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

// guard ends p's group if this process dies first, by whatever signal. It puts a
// shell in the group, which waits on a pipe that only this process holds open.
func guard(p *os.Process) (dismiss func()) {
	shell := exec.Command("/bin/sh", "-c", "read line; kill -s KILL 0")
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: p.Pid}
	shell.Env = []string{}
	alive, err := shell.StdinPipe()
	if err != nil || shell.Start() != nil {
		return func() {} // there is no shell, or p has left its group
	}
	return func() {
		alive.Close()
		_ = shell.Wait() // it is killed with the group
	}
}
