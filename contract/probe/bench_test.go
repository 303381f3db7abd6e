//go:build linux

package probe_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/contract/probe"
)

// BenchmarkWiredAgainstDeadcode compares Wired, right after an edit and with a
// warm cache, with golang.org/x/tools/cmd/deadcode. Each runs as a process of its
// own; its CPU time and peak memory take in the go commands that it starts.
//
// CROSSEXAM_DEADCODE names that program, CROSSEXAM_MODULE a module with a command
// at its root, and CROSSEXAM_EDIT the directory of the package to edit. The edit
// is made in a copy.
func BenchmarkWiredAgainstDeadcode(b *testing.B) {
	deadcode, module := os.Getenv("CROSSEXAM_DEADCODE"), os.Getenv("CROSSEXAM_MODULE")
	if deadcode == "" || module == "" {
		b.Skip("set CROSSEXAM_DEADCODE, CROSSEXAM_MODULE and CROSSEXAM_EDIT")
	}
	dir := filepath.Join(b.TempDir(), "module")
	require.NoError(b, os.CopyFS(dir, os.DirFS(module)))
	edited := filepath.Join(dir, os.Getenv("CROSSEXAM_EDIT"))
	list := exec.Command("go", "list", "-f={{.Name}}")
	list.Dir = edited
	name, err := list.Output()
	require.NoError(b, err)
	self, err := os.Executable()
	require.NoError(b, err)

	var ours, theirs cost
	round := func() {
		source := fmt.Sprintf("package %s\nfunc init() { benchmarkEdit() }\nfunc benchmarkEdit() { println(%d) }\n", name, time.Now().UnixNano())
		require.NoError(b, os.WriteFile(filepath.Join(edited, "benchmark_edit.go"), []byte(source), 0o600))
		ours.add(b, dir, self, "-test.run=^TestWiredInBenchmark$")
		theirs.add(b, dir, deadcode, ".")
	}
	round() // warms the cache
	ours, theirs = cost{}, cost{}
	for b.Loop() {
		round()
	}
	b.ReportMetric(ours.seconds/float64(b.N), "wired-cpu-s")
	b.ReportMetric(theirs.seconds/float64(b.N), "deadcode-cpu-s")
	b.ReportMetric(ours.megabytes/float64(b.N), "wired-MB")
	b.ReportMetric(theirs.megabytes/float64(b.N), "deadcode-MB")
	b.ReportMetric(theirs.seconds/ours.seconds, "cpu-ratio")
	b.ReportMetric(theirs.megabytes/ours.megabytes, "memory-ratio")
}

type cost struct{ seconds, megabytes float64 }

func (c *cost) add(b *testing.B, dir, program string, args ...string) {
	b.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "CROSSEXAM_BENCHMARK_CHILD=1", "PWD="+dir)
	out, err := cmd.CombinedOutput()
	require.NoError(b, err, "%s", out)
	c.seconds += (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
	c.megabytes += float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
}

func TestWiredInBenchmark(t *testing.T) {
	if os.Getenv("CROSSEXAM_BENCHMARK_CHILD") == "" {
		t.Skip("this is the process that BenchmarkWiredAgainstDeadcode measures")
	}
	got := probe.Wired(t.Context(), ".", contract.Wired{EntryPoint: ".", Symbols: []string{"benchmarkEdit"}}, nil)
	require.Equal(t, probe.Pass, got.Status, got.Evidence)
}
