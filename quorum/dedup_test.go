package quorum_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/crossexam/crossexam/quorum"
)

type remark struct {
	key string
	quorum.Traits
}

func remarkKey(r remark) string           { return r.key }
func remarkTraits(r remark) quorum.Traits { return r.Traits }

func dedupRemarks(remarks []remark) [][]remark {
	return quorum.Dedup(remarks, remarkKey, &quorum.DedupOptions[remark]{
		Traits:    remarkTraits,
		Companion: func(side, principal string) bool { return side == strings.TrimSuffix(principal, ".go")+"_test.go" },
	})
}

// grouped spells the groups of items by their positions, such as "01 2".
func grouped(items ...quorum.Traits) string {
	var remarks []remark
	for i, t := range items {
		remarks = append(remarks, remark{fmt.Sprint(i), t})
	}
	var groups []string
	for _, group := range dedupRemarks(remarks) {
		var keys []string
		for _, r := range group {
			keys = append(keys, r.key)
		}
		slices.Sort(keys)
		groups = append(groups, strings.Join(keys, ""))
	}
	return strings.Join(groups, " ")
}

func by(source string, t quorum.Traits) quorum.Traits {
	t.Source = source
	return t
}

func at(file string, line int, t quorum.Traits) quorum.Traits {
	t.File, t.Line = file, line
	return t
}

func TestDedupByLikeness(t *testing.T) {
	type traits = quorum.Traits
	zero := traits{
		Label: "divide-by-zero", Title: "Average divides by zero for no samples", File: "stats.go", Line: 12, Scope: "Average",
		Text: "Call Average(nil).\nstats.go:12 return total / len(samples)\nThe length is 0, so it panics.",
	}
	reworded := traits{
		Label: "empty-input-panic", Title: "Empty samples make Average panic", File: "stats.go", Line: 12, Scope: "Average",
		Text: "With nil samples len(samples) is zero, and dividing the total by it panics.",
	}
	truncates := traits{
		Label: "fraction-lost", Title: "Integer division drops the fraction", File: "stats.go", Line: 12, Scope: "Average",
		Text: "Average of 3 and 4 is 3.\nstats.go:12 return total / len(samples)\nThe result is rounded down.",
	}
	for name, c := range map[string]struct {
		items []traits
		want  string
	}{
		"reworded":                    {[]traits{by("a", zero), by("b", reworded)}, "01"},
		"reworded and moved":          {[]traits{by("a", zero), by("b", at("stats.go", 90, reworded))}, "01"},
		"reworded, with no place":     {[]traits{by("a", zero), by("b", at("", 0, reworded))}, "01"},
		"reworded, in another file":   {[]traits{by("a", zero), by("b", at("plot.go", 12, reworded))}, "0 1"},
		"two things on one line":      {[]traits{by("a", zero), by("b", truncates)}, "0 1"},
		"one of two things on a line": {[]traits{by("a", zero), by("b", truncates), by("b", reworded)}, "02 1"},
		"one source, alike":           {[]traits{by("a", zero), by("a", reworded)}, "0 1"},
		"one source, repeating":       {[]traits{by("a", zero), by("a", zero)}, "01"},
		"one source, two places":      {[]traits{by("a", zero), by("a", at("stats.go", 13, zero))}, "0 1"},
		"no sources":                  {[]traits{zero, reworded}, "01"},
		"nothing said":                {[]traits{{Source: "a"}, {Source: "b"}}, "0 1"},
		"only a place":                {[]traits{{File: "a.go", Line: 1}, {File: "a.go", Line: 1}}, "0 1"},
		"only stop words":             {[]traits{{Text: "It is not."}, {Text: "It is not."}}, "0 1"},
		"serial labels":               {[]traits{{Label: "item-1", Text: "leak"}, {Label: "item-1", Text: "typo"}}, "0 1"},
		"an identifier and its words": {[]traits{{Text: "maxHTTPRetries ignored"}, {Text: "ignores the max HTTP retry"}}, "01"},
		"text without spaces":         {[]traits{{Text: "空切片导致除零错误"}, {Text: "切片为空时除零"}, {Text: "锁未释放"}}, "01 2"},
		"the nearer of equal texts": {[]traits{
			by("a", zero), by("a", at("stats.go", 20, zero)), by("b", at("stats.go", 21, zero)), by("b", at("stats.go", 11, zero)),
		}, "03 12"},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, c.want, grouped(c.items...)) })
	}
}

func TestDedupJoinsAFileAndItsTest(t *testing.T) {
	code := quorum.Traits{Title: "Shipping is free above 40, not 50", Text: "The limit for free shipping fell from 50 to 40."}
	test := quorum.Traits{Title: "The free shipping case was edited", Text: "It now expects a limit of 40 where it had 50."}
	twice := func(file, testFile string, test quorum.Traits) []quorum.Traits {
		code, test := at(file, 5, code), at(testFile, 9, test)
		return []quorum.Traits{by("a", test), by("a", code), by("b", test), by("b", code)}
	}
	assert.Equal(t, "0123", grouped(twice("cart.go", "cart_test.go", test)...))
	assert.Equal(t, "02 13", grouped(twice("cart.go", "order_test.go", test)...), "no companion")
	unrelated := quorum.Traits{Title: "No case covers an expired coupon"}
	assert.Equal(t, "02 13", grouped(twice("cart.go", "cart_test.go", unrelated)...), "another subject")
	assert.Equal(t, "0 1", grouped(twice("cart.go", "cart_test.go", test)[:2]...), "one source")

	var remarks []remark
	for i, t := range append(twice("cart.go", "cart_test.go", test), by("c", at("cart_test.go", 9, test))) {
		remarks = append(remarks, remark{fmt.Sprint(i), t})
	}
	assert.Equal(t, "cart.go", dedupRemarks(remarks)[0][0].File, "the code leads, though outnumbered")
}

func TestDedupByKey(t *testing.T) {
	words := []string{"b", "A", "B", "a", "c"}
	want := [][]string{{"A", "a"}, {"b", "B"}, {"c"}}
	assert.Equal(t, want, quorum.Dedup(words, strings.ToLower, nil))
	assert.Equal(t, want, quorum.Dedup(words, strings.ToLower, &quorum.DedupOptions[string]{}))
	assert.Equal(t, []string{"b", "A", "B", "a", "c"}, words)
	assert.Empty(t, dedupRemarks(nil))
}

func TestDedupWithOwnLikeness(t *testing.T) {
	dedup := func(threshold float64, likeness func(a, b int) float64, items ...int) [][]int {
		key := func(n int) string { return fmt.Sprintf("%03d", n) }
		return quorum.Dedup(items, key, &quorum.DedupOptions[int]{Likeness: likeness, Threshold: threshold})
	}
	near := func(a, b int) float64 { return 1 - math.Abs(float64(a-b))/10 }
	assert.Equal(t, [][]int{{2, 1, 4}, {30}}, dedup(0, near, 30, 4, 2, 1), "the most typical leads")
	assert.Equal(t, [][]int{{1, 2}, {4}, {30}}, dedup(0.85, near, 30, 4, 2, 1))
	assert.Greater(t, len(dedup(0, near, 0, 4, 8, 12, 16, 20)), 1, "a chain must not join unlike ends")
	assert.Len(t, dedup(0, func(int, int) float64 { return math.NaN() }, 1, 2), 2)
}

func TestDedupProperties(t *testing.T) {
	text := rapid.Custom(func(t *rapid.T) string {
		word := rapid.SampledFrom([]string{"lock", "locks", "held", "readAll", "read", "nil", "the", "é", "锁", "\xff", "__"})
		return strings.Join(rapid.SliceOfN(word, 0, 5).Draw(t, "words"), " ")
	})
	one := rapid.Custom(func(t *rapid.T) remark {
		return remark{rapid.StringMatching("[a-z]").Draw(t, "key"), quorum.Traits{
			Source: rapid.StringMatching("[abc]?").Draw(t, "source"),
			Title:  text.Draw(t, "title"),
			Text:   text.Draw(t, "text"),
			File:   rapid.SampledFrom([]string{"", "a.go", "a_test.go", "b.go"}).Draw(t, "file"),
			Line:   rapid.IntRange(-1, 9).Draw(t, "line"),
		}}
	})
	rapid.Check(t, func(t *rapid.T) {
		remarks := rapid.SliceOfN(one, 0, 30).Draw(t, "remarks")
		groups := dedupRemarks(remarks)
		require.ElementsMatch(t, remarks, slices.Concat(groups...), "nothing is lost or doubled")
		require.Equal(t, groups, dedupRemarks(rapid.Permutation(remarks).Draw(t, "shuffled")), "order is irrelevant")
		home := map[string]int{}
		for i, group := range groups {
			for _, r := range group {
				if j, ok := home[r.key]; ok {
					require.Equal(t, j, i, "equal keys share a group")
				}
				home[r.key] = i
			}
		}
	})
}

func FuzzDedupText(f *testing.F) {
	f.Add("parseHTTPHeader_v2 isn't called", "__\xff锁")
	f.Fuzz(func(t *testing.T, a, b string) {
		x, y := remark{"x", quorum.Traits{Title: a, Text: b, File: a}}, remark{"y", quorum.Traits{Label: a, Text: a, File: b}}
		groups := dedupRemarks([]remark{x, y})
		require.ElementsMatch(t, []remark{x, y}, slices.Concat(groups...))
		require.Equal(t, groups, dedupRemarks([]remark{y, x}))
	})
}

var layouts = []struct {
	name  string
	place func(i int) (file string, line int)
}{
	{"spread", func(i int) (string, int) { return fmt.Sprintf("p%d/x.go", i/20), 1 + 9*(i%20) }},
	{"one-file", func(i int) (string, int) { return "x.go", 1 + 9*i }},
	{"no-location", func(int) (string, int) { return "", 0 }},
}

// crowd returns n remarks in which three sources tell of each subject in their
// own words. Subjects share a few long texts, and differ in a name and a place.
func crowd(n int, place func(int) (string, int)) []remark {
	rng := rand.New(rand.NewPCG(1, 2))
	words := rand.NewZipf(rng, 1.1, 8, 3000)
	texts := make([]string, 100)
	for i := range texts {
		for range 40 {
			texts[i] += fmt.Sprintf("w%d ", words.Uint64())
		}
	}
	remarks := make([]remark, n)
	for i := range remarks {
		subject, source := i/3, i%3
		file, line := place(subject)
		remarks[i] = remark{fmt.Sprint(rng.Uint64()), quorum.Traits{
			Source: fmt.Sprint(source),
			Title:  fmt.Sprintf([]string{"name%d fails", "failure in name%d", "broken name%d"}[source], subject),
			Text:   texts[subject%len(texts)],
			File:   file,
			Line:   line,
			Label:  fmt.Sprint(subject), // ignored as a serial number, so it can carry the truth
		}}
	}
	return remarks
}

func TestDedupOfACrowd(t *testing.T) {
	for _, layout := range layouts {
		t.Run(layout.name, func(t *testing.T) {
			remarks := crowd(900, layout.place)
			groups := dedupRemarks(remarks)
			require.Equal(t, 300, len(groups))
			for _, group := range groups {
				for _, r := range group {
					require.Equal(t, group[0].Label, r.Label)
				}
			}
			slices.Reverse(remarks)
			require.Equal(t, groups, dedupRemarks(remarks))
		})
	}
}

func TestDedupOfACrowdThatAgrees(t *testing.T) {
	remarks := make([]remark, 1000)
	for i := range remarks {
		remarks[i] = remark{fmt.Sprint(i), quorum.Traits{Source: fmt.Sprint(i), Title: "The lock is never released"}}
	}
	assert.Equal(t, 1, len(dedupRemarks(remarks)))
}

// BenchmarkDedupGrowth reports what 10,000 items cost as a multiple of 1,000.
func BenchmarkDedupGrowth(b *testing.B) {
	cost := func(remarks []remark, times int) (seconds, bytes float64) {
		var before, after runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&before)
		start := time.Now()
		for range times {
			dedupRemarks(remarks)
		}
		seconds = time.Since(start).Seconds()
		runtime.ReadMemStats(&after)
		return seconds / float64(times), float64(after.TotalAlloc-before.TotalAlloc) / float64(times)
	}
	for _, layout := range layouts {
		b.Run(layout.name, func(b *testing.B) {
			small, large := crowd(1_000, layout.place), crowd(10_000, layout.place)
			var smallTime, smallBytes, largeTime, largeBytes float64
			for b.Loop() {
				seconds, bytes := cost(small, 10)
				smallTime, smallBytes = smallTime+seconds, smallBytes+bytes
				seconds, bytes = cost(large, 1)
				largeTime, largeBytes = largeTime+seconds, largeBytes+bytes
			}
			b.ReportMetric(largeTime/smallTime, "x-time")
			b.ReportMetric(largeBytes/smallBytes, "x-memory")
			b.ReportMetric(largeTime/float64(b.N), "s/10k")
		})
	}
}
