package gotool_test

import (
	"fmt"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/gotool"
	"github.com/crossexam/crossexam/verify"
)

// BenchmarkPanel times a whole review, git included, against go vet and then
// go test -count=1. The module has a core package and seven leaves that import
// it. The build cache is warm, but each round has an edit that it has not seen.
//
// x-affected is the ratio to those commands on the packages that the change
// affects, and x-module on all of them.
func BenchmarkPanel(b *testing.B) {
	for _, c := range []struct{ name, edited, affected string }{{"core", "core", "./..."}, {"leaf", "leaf1", "./leaf1"}} {
		b.Run(c.name+"/tests-vet-stubs", func(b *testing.B) {
			benchmark(b, panel.Panel{}.With(gotool.Tests(nil), gotool.Vet(nil), gotool.Stubs(nil)), c.edited, c.affected)
		})
		b.Run(c.name+"/default", func(b *testing.B) { benchmark(b, gotool.Panel(nil), c.edited, c.affected) })
	}
}

func benchmark(b *testing.B, p panel.Panel, edited, affected string) {
	module := files{"go.mod": testrepo.GoMod}
	for _, name := range []string{"core", "leaf1", "leaf2", "leaf3", "leaf4", "leaf5", "leaf6", "leaf7"} {
		module[name+"/p.go"], module[name+"/p_test.go"] = benchSource(name, 0), header+testTwo
	}
	dir := testrepo.New(b, module)
	timed := func(work func()) time.Duration {
		testrepo.Write(b, dir, files{edited + "/p.go": benchSource(edited, time.Now().UnixNano())})
		start := time.Now()
		work()
		return time.Since(start)
	}
	review := func() {
		report, err := verify.Verifier{Panel: p}.Run(b.Context(), verify.Request{Dir: dir, Base: "HEAD"})
		require.NoError(b, err)
		require.NoError(b, report.Err())
	}
	byHand := func(pattern string) func() {
		return func() {
			for _, args := range [][]string{{"vet", pattern}, {"test", "-count=1", pattern}} {
				cmd := exec.CommandContext(b.Context(), "go", args...)
				cmd.Dir = dir
				require.NoError(b, cmd.Run())
			}
		}
	}
	timed(review)
	timed(byHand("./..."))

	var ours, same, whole time.Duration
	for b.Loop() {
		ours, same, whole = ours+timed(review), same+timed(byHand(affected)), whole+timed(byHand("./..."))
	}
	b.ReportMetric(float64(ours)/float64(b.N), "ns/op")
	b.ReportMetric(ours.Seconds()/same.Seconds(), "x-affected")
	b.ReportMetric(ours.Seconds()/whole.Seconds(), "x-module")
}

func benchSource(name string, edit int64) string {
	imports, two := `import core "example.com/m/core"`, "core.Two()"
	if name == "core" {
		imports, two = "", "2"
	}
	return fmt.Sprintf("package p\n%s\nvar edits int64\nfunc Two() int { edits += %d; return %s }\n", imports, edit, two)
}
