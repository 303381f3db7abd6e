package eval_test

import (
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/verify/config"
	"github.com/crossexam/crossexam/verify/eval"
)

// BenchmarkDifferential reviews each commit of a file of cases without the
// differential witness and then with it, and reports what the witness adds.
// Score the same file first, so that the build cache is warm.
func BenchmarkDifferential(b *testing.B) {
	file, repos := os.Getenv("CROSSEXAM_CASES"), os.Getenv("CROSSEXAM_REPOS")
	if file == "" {
		b.Skip("set CROSSEXAM_CASES to a file of cases, and CROSSEXAM_REPOS to the directory of their clones")
	}
	data, err := os.ReadFile(file)
	require.NoError(b, err)
	cases, err := eval.ParseCases(data)
	require.NoError(b, err)

	review := func(c eval.Case, seats ...string) eval.Scored {
		unscored := eval.Case{Repo: c.Repo, Commit: c.Commit, Kind: eval.Ordinary}
		result, err := eval.Run(b.Context(), []eval.Case{unscored}, &eval.Options{
			Dir: b.TempDir(), Repos: repos, Store: eval.Store{Dir: b.TempDir()},
			Runner: config.Runner{Override: func(c *config.Config) error { return c.SetSeats(seats...) }},
		})
		require.NoError(b, err)
		return result.Cases[0]
	}
	var plain, added []float64
	for b.Loop() {
		for _, c := range cases {
			without, with := review(c, "tests", "vet", "stubs"), review(c, "tools")
			if with.Status != eval.Skipped {
				plain = append(plain, without.Elapsed.Seconds())
				added = append(added, (with.Elapsed - without.Elapsed).Seconds())
			}
		}
	}
	require.NotEmpty(b, added, "every case was skipped")
	slices.Sort(plain)
	slices.Sort(added)
	b.ReportMetric(float64(len(added))/float64(b.N), "commits")
	b.ReportMetric(plain[len(plain)/2], "median-s-without")
	b.ReportMetric(added[len(added)/2], "median-s-added")
	b.ReportMetric(added[len(added)-1], "most-s-added")
}
