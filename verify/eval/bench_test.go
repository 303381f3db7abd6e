package eval_test

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/verify/config"
	"github.com/crossexam/crossexam/verify/eval"
)

// BenchmarkDifferential reviews each commit of a file of cases without the differential
// witness and then with it. It reports the seconds that the witness adds to the seats'
// work, and what it catches. Score the same file first, so that the build cache is warm.
func BenchmarkDifferential(b *testing.B) {
	file, repos := os.Getenv("CROSSEXAM_CASES"), os.Getenv("CROSSEXAM_REPOS")
	if file == "" {
		b.Skip("set CROSSEXAM_CASES to a file of cases, and CROSSEXAM_REPOS to the directory of their clones")
	}
	data, err := os.ReadFile(file)
	require.NoError(b, err)
	cases, err := eval.ParseCases(data)
	require.NoError(b, err)

	review := func(c eval.Case, seats ...string) (scored eval.Scored, seconds float64) {
		var start time.Time
		result, err := eval.Run(b.Context(), []eval.Case{c}, &eval.Options{
			Dir: b.TempDir(), Repos: repos, Store: eval.Store{Dir: b.TempDir()},
			Runner: config.Runner{
				Override: func(c *config.Config) error { return c.SetSeats(seats...) },
				Progress: func(panel.Event) {
					if start.IsZero() {
						start = time.Now()
					}
					seconds = time.Since(start).Seconds()
				},
			},
		})
		require.NoError(b, err)
		return result.Cases[0], seconds
	}
	var plain, added []float64
	for b.Loop() {
		for _, c := range cases {
			_, without := review(c, "tests", "vet", "stubs")
			scored, with := review(c, "tools")
			fmt.Printf("%v: %s, %s, %s; %.1f s, and %.1f s without\n", c, c.Kind, scored.Status, scored.Outcome, with, without)
			if scored.Status != eval.Skipped {
				plain, added = append(plain, without), append(added, with-without)
			}
		}
	}
	require.NotEmpty(b, added, "every case was skipped")
	slices.Sort(plain)
	slices.Sort(added)
	b.ReportMetric(plain[len(plain)/2], "median-s-without")
	b.ReportMetric(added[len(added)/2], "median-s-added")
	b.ReportMetric(added[len(added)-1], "most-s-added")
}
