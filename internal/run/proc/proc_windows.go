package proc

import (
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// Shell returns the arguments that run line through the system's shell.
func Shell(line string) []string { return []string{"cmd", "/C", line} }

// Isolate gives cmd a process group of its own, out of reach of the terminal's signals.
func Isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// tether ties the life of cmd's process tree to its context.
func tether(cmd *exec.Cmd) {
	Isolate(cmd)
	if len(cmd.Args) == 3 && cmd.Args[0] == "cmd" {
		// cmd.exe does not read arguments as Go quotes them.
		cmd.SysProcAttr.CmdLine = `cmd /S /C "` + cmd.Args[2] + `"`
	}
	cmd.Cancel = func() error {
		_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run()
		return cmd.Process.Kill()
	}
}

// killGroup ends p alone: once it has exited, its id may belong to a stranger.
func killGroup(p *os.Process) error { return p.Kill() }

// guard does nothing here: a child outlives a parent that is killed.
func guard(*os.Process) (dismiss func()) { return func() {} }
