package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"github.com/crossexam/crossexam/internal/run/proc"
)

// Check reports whether a sandbox can be had here, and if not, why not and how to get one.
func Check(ctx context.Context) error {
	if runtime.GOOS != "linux" {
		return fmt.Errorf("the sandbox needs Linux, and this is %s: run in a Linux container", runtime.GOOS)
	}
	if _, err := hostsFile(); err != nil {
		const remedy = "point XDG_CACHE_HOME at one that is writable"
		return fmt.Errorf("the sandbox cannot write to your cache directory: %s: %w", remedy, err)
	}
	if _, err := exec.LookPath("bwrap"); err != nil {
		return errors.New("no sandbox: install bubblewrap 0.8 or later (apt-get install bubblewrap)")
	}
	result, err := Box{}.Run(ctx, proc.Cmd{Args: []string{"true"}})
	if err != nil || result.ExitCode == 0 {
		return err
	}
	return fmt.Errorf("no working sandbox: %s (%s)", diagnose(os.DirFS("/proc/sys"), result.Tail()), result.Tail())
}

// diagnose names the cause of bubblewrap's complaint, and the remedy, given the kernel's settings.
func diagnose(kernel fs.FS, complaint string) string {
	is := func(setting, value string) bool {
		text, _ := fs.ReadFile(kernel, setting)
		return strings.TrimSpace(string(text)) == value
	}
	switch {
	case strings.Contains(complaint, "Unknown option"):
		return "this bubblewrap is too old: install 0.8 or later"
	case is("kernel/apparmor_restrict_unprivileged_userns", "1"):
		return "AppArmor keeps bubblewrap from making user namespaces, as Ubuntu does by default: " +
			"load the profile bwrap-userns-restrict, or set kernel.apparmor_restrict_unprivileged_userns=0"
	case is("kernel/unprivileged_userns_clone", "0"):
		return "user namespaces are switched off: set kernel.unprivileged_userns_clone=1"
	case is("user/max_user_namespaces", "0"):
		return "user namespaces are switched off: raise user.max_user_namespaces"
	}
	return "bubblewrap could not start: allow unprivileged user namespaces, which a container may forbid"
}
