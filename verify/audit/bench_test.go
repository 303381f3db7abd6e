package audit_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/providers/fake"
	"github.com/crossexam/crossexam/verify/audit"
)

// BenchmarkScale reports two ratios: adding to 10,000 runs over adding to 10, and
// searching 10,000 runs over searching 1,000.
func BenchmarkScale(b *testing.B) {
	report := review(b, fake.Finds(overflow, leak), fake.Finds(overflow), fake.Clean())
	trailOf := func(runs int) audit.Trail {
		trail := audit.Trail{Root: b.TempDir()}
		for range runs {
			add(b, trail, report)
		}
		return trail
	}
	timed := func(total *time.Duration, f func()) {
		started := time.Now()
		f()
		*total += time.Since(started)
	}
	search := func(trail audit.Trail) {
		_, err := trail.Search(audit.Query{Text: "in no record"})
		require.NoError(b, err)
	}
	middle, large, growing := trailOf(1000), trailOf(10_000), trailOf(10_000)
	var addSmall, addLarge, searchMiddle, searchLarge time.Duration
	for b.Loop() {
		small := trailOf(10)
		for range 20 {
			timed(&addSmall, func() { add(b, small, report) })
			timed(&addLarge, func() { add(b, growing, report) })
		}
		for range 10 {
			timed(&searchMiddle, func() { search(middle) })
		}
		timed(&searchLarge, func() { search(large) })
	}
	b.ReportMetric(float64(addLarge)/float64(addSmall), "add-ratio")
	b.ReportMetric(10*float64(searchLarge)/float64(searchMiddle), "search-ratio")
}
