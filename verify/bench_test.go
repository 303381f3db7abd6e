package verify_test

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers"
	"github.com/crossexam/crossexam/providers/fake"
	"github.com/crossexam/crossexam/verify"
)

// compare reports the time and the allocated bytes of f as multiples of g's,
// after one run of each to warm the caches.
func compare(b *testing.B, f, g func()) {
	f()
	g()
	var seconds, bytes [2]float64
	for b.Loop() {
		for i, run := range []func(){f, g} {
			var before, after runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&before)
			start := time.Now()
			run()
			seconds[i] += time.Since(start).Seconds()
			runtime.ReadMemStats(&after)
			bytes[i] += float64(after.TotalAlloc - before.TotalAlloc)
		}
	}
	b.ReportMetric(seconds[0]/seconds[1], "x-time")
	b.ReportMetric(bytes[0]/bytes[1], "x-bytes")
	b.ReportMetric(seconds[0]/float64(b.N), "s/first")
	b.ReportMetric(bytes[0]/float64(b.N)/1e6, "MB/first")
}

// sourceFiles returns n Go files of that many lines each.
func sourceFiles(dir string, n, lines int) files {
	all := files{}
	for i := range n {
		var text strings.Builder
		for j := range lines {
			fmt.Fprintf(&text, "var key%d_%d = lookup(%d) // a line of ordinary length\n", i, j, i*j)
		}
		all[fmt.Sprintf("%s%d/f%d.go", dir, i/20, i)] = text.String()
	}
	return all
}

// BenchmarkPrepare compares diffs of 50,000 and 5,000 lines: diffed, masked, split, and made into prompts.
func BenchmarkPrepare(b *testing.B) {
	v := verify.Verifier{Panel: panel.Of(panel.SkepticFunc(func(_ context.Context, a panel.Assignment) (panel.Reply, error) {
		return panel.Reply{FailedAttacks: []string{fmt.Sprint(len(providers.Prompt(a)))}}, nil
	}))}
	of := func(n int) func() {
		head := testrepo.FS(sourceFiles("p", n, 500))
		return func() { require.NoError(b, review(b, v, verify.SnapshotOf(nil, head), panel.Hunt()).Err()) }
	}
	compare(b, of(100), of(10))
}

// BenchmarkLargeRepository compares whole reviews, by seats that take no time, of
// 50,000 changed lines among 50,000 files, and of a tenth of each.
func BenchmarkLargeRepository(b *testing.B) {
	v := verify.Verifier{Panel: seated(fake.Clean(), fake.Clean(), fake.Clean())}
	of := func(n int) func() {
		dir := testrepo.Write(b, testrepo.New(b, sourceFiles("old", 500*n, 10)), sourceFiles("new", n, 500))
		return func() {
			r, err := v.Run(b.Context(), verify.Request{Dir: dir})
			require.NoError(b, err)
			require.Len(b, r.Files, n)
		}
	}
	compare(b, of(100), of(10))
}
