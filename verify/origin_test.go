package verify_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/fake"
	"github.com/crossexam/crossexam/verify"
)

var guarded = strings.Replace(mean, "\tsum := 0\n", "\tif len(xs) == 0 {\n\t\treturn 0\n\t}\n\tsum := 0\n", 1)

// tested returns f with a test that calls Mean(nil).
func tested(f panel.Finding) panel.Finding {
	test := goTest("Mean(nil)")
	f.Repro = &test
	return f
}

// reader stands in for a sandbox: it reads from the code what Mean(nil) would do.
type reader struct{ trials *[]verify.Trial }

func (r reader) Reproduce(_ context.Context, t verify.Trial) (panel.Proof, string, error) {
	if r.trials != nil {
		*r.trials = append(*r.trials, t)
	}
	data, _ := fs.ReadFile(t.Tree, t.Accused[0])
	switch code := string(data); {
	case strings.Contains(code, "hangs"):
		return panel.Invalid, "", errors.New("timed out")
	case !strings.Contains(code, "func Mean("):
		return panel.Invalid, "it does not build", nil
	case strings.Contains(code, "panic("):
		return panel.Reproduced, "panic: not yet", nil
	case strings.Contains(code, "== 0"), strings.Contains(t.Repro.Content, "Mean([]int{1})"):
		return panel.NotReproduced, "it passes", nil
	default:
		return panel.Reproduced, fmt.Sprintf("divide by zero at mean.go:%d", strings.Count(code, "\n")), nil
	}
}

func between(before, after files) *verify.Snapshot {
	return verify.SnapshotOf(testrepo.FS(module, before), testrepo.FS(module, after))
}

func TestOriginAndItsThreshold(t *testing.T) {
	older := files{"mean.go": mean + "\n// Before.\n"}
	terms := verify.Terms{FailOn: panel.Critical, FailOnByOrigin: verify.ByOrigin{
		Regression: verify.Threshold(panel.Low), New: verify.Threshold(panel.High), PreExisting: verify.Never,
	}}
	for name, c := range map[string]struct {
		base   files
		origin panel.Origin
		want   verify.Outcome
	}{
		"it passed":             {files{"mean.go": guarded}, panel.OriginRegression, verify.Fail},
		"it did not build":      {files{}, panel.OriginNew, verify.Fail},
		"it failed otherwise":   {files{"mean.go": "package m\n\nfunc Mean([]int) int { panic(1) }\n"}, panel.OriginNew, verify.Fail},
		"it failed so":          {older, panel.OriginPreExisting, verify.Pass},
		"under another name":    {files{"old.go": mean}, panel.OriginPreExisting, verify.Pass},
		"the base did not tell": {files{"mean.go": mean + "// hangs\n"}, "", verify.Pass},
	} {
		v := verify.Verifier{Panel: panel.Of(fake.Finds(tested(divides))), Reproducer: reader{}, Terms: terms}
		r := review(t, v, between(c.base, addMean), panel.Hunt())
		require.Len(t, r.Confirmed, 1, name)
		assert.Equal(t, c.origin, r.Confirmed[0].Origin, name)
		assert.Equal(t, c.want, r.Outcome, name)
		assert.Equal(t, c.want == verify.Pass, r.Confirmed[0].Advice, name)
	}

	terms.FailOn = 0
	for name, claim := range map[string]func(*panel.Subject, *panel.Finding){
		"the request": func(s *panel.Subject, _ *panel.Finding) { s.Fixes = true },
		"the subject": func(s *panel.Subject, _ *panel.Finding) { s.Description = "Fix the panic in Mean" },
		"a seat":      func(_ *panel.Subject, f *panel.Finding) { f.Promised = true },
	} {
		snap, f := between(older, addMean), tested(divides)
		claim(&snap.Subject, &f)
		v := verify.Verifier{Panel: panel.Of(fake.Finds(f)), Reproducer: reader{}, Terms: terms}
		assert.Equal(t, verify.Fail, review(t, v, snap, panel.Hunt()).Outcome, "%s says that it is mended", name)
	}

	boasts := with(divides, func(f *panel.Finding) { f.Origin = panel.OriginPreExisting })
	assert.Equal(t, verify.Fail, hunt(t, verify.Verifier{Panel: panel.Of(fake.Finds(boasts)), Terms: terms}).Outcome)

	terms.FailOnByOrigin.Unknown = verify.Never
	witness := panel.Panel{Seats: []panel.Seat{witnessOf(divides)}}
	assert.Equal(t, verify.Fail, hunt(t, verify.Verifier{Panel: witness, Terms: terms}).Outcome)
}

func TestRulesByPath(t *testing.T) {
	terms := verify.Terms{FailOn: panel.High, PathRules: []verify.PathRule{
		{Paths: []string{"auth/**"}, FailOn: verify.Threshold(panel.Low)},
		{Paths: []string{"tools/**", "auth/demo/"}, FailOn: verify.Never},
		{Paths: []string{"auth/gen/"}, Actions: map[string]verify.Action{"orphan": verify.ActionNote}},
	}}
	for _, c := range []struct {
		from, file string
		severity   panel.Level
		want       verify.Outcome
	}{
		{"", "mean.go", panel.Medium, verify.Pass},
		{"", "mean.go", panel.High, verify.Fail},
		{"", "auth/mean.go", panel.Low, verify.Fail},
		{"", "auth/demo/mean.go", panel.Critical, verify.Pass},
		{"", "auth/gen/mean.go", panel.Critical, verify.Pass},
		{"", "tools/mean.go", panel.Critical, verify.Pass},
		{"auth/mean.go", "tools/mean.go", panel.Low, verify.Fail},
	} {
		base := files{}
		if c.from != "" {
			base[c.from] = mean
		}
		f := with(divides, func(f *panel.Finding) { f.File, f.Severity, f.Rule = c.file, c.severity, "orphan" })
		v := verify.Verifier{Panel: panel.Of(fake.Clean()).With(witnessOf(f)), Terms: terms}
		assert.Equal(t, c.want, review(t, v, between(base, files{c.file: mean}), panel.Hunt()).Outcome, "%+v", c)
	}
}

func TestTestsStopOnceADefectIsProven(t *testing.T) {
	for base, want := range map[string]int{guarded: 3, mean + "\n// Before.\n": 5} {
		var p panel.Panel
		for _, body := range []string{"Mean([]int{1})", "Mean(nil)", "Mean([]int{})"} {
			test := goTest(body)
			p = p.With(panel.Seat{Skeptic: fake.Finds(with(divides, func(f *panel.Finding) { f.Repro = &test }))})
		}
		var trials []verify.Trial
		r := review(t, verify.Verifier{Panel: p, Reproducer: reader{&trials}}, between(files{"mean.go": base}, addMean), panel.Hunt())
		assert.Len(t, trials, want)
		require.Len(t, r.Confirmed, 1)
		assert.Equal(t, 2, r.Confirmed[0].Votes)
		assert.Equal(t, panel.Reproduced, r.Confirmed[0].Proof)
	}
}

// suiteReader is a reader whose own test needs Mean to add.
type suiteReader struct{ reader }

func (suiteReader) Passing(_ context.Context, tree fs.FS, file string) ([]string, error) {
	if data, _ := fs.ReadFile(tree, file); !strings.Contains(string(data), "sum += x") {
		return []string{"the build"}, nil
	}
	return []string{"the build", "TestAdds"}, nil
}

func TestOnlyATriedPatchIsSuggested(t *testing.T) {
	const guard = "@@ -4,2 +4,3 @@\n func Mean(xs []int) int {\n+\tif len(xs) == 0 { return 0 }\n \tsum := 0\n"
	try := func(patch string, r verify.Reproducer) verify.Entry {
		f := with(tested(divides), func(f *panel.Finding) { f.Patch, f.Suggestion = patch, &panel.Suggestion{} })
		return hunt(t, verify.Verifier{Panel: panel.Of(fake.Finds(f)), Reproducer: r}).Confirmed[0]
	}
	want := &panel.Suggestion{File: "mean.go", Line: 5, EndLine: 5, Text: "\tif len(xs) == 0 { return 0 }\n\tsum := 0\n"}
	assert.Equal(t, want, try("--- a/mean.go\n+++ b/mean.go\n"+guard, suiteReader{}).Suggestion)
	assert.Nil(t, try(guard, reader{}).Suggestion)
	for why, patch := range map[string]string{
		"does not pass":   "@@\n-\tsum := 0\n+\tsum := 1\n",
		"breaks TestAdds": guard + "@@\n-\t\tsum += x\n+\t\tsum -= x\n",
		"does not apply":  "@@\n-nothing\n+something\n",
		"is a test":       "+++ b/mean_test.go\n" + guard,
		"no unified diff": "Add a guard.",
	} {
		e := try(patch, suiteReader{})
		assert.Nil(t, e.Suggestion, why)
		assert.Contains(t, e.Note, why)
	}
}

func TestGuidesOfTheBaseAreRules(t *testing.T) {
	base := files{"AGENTS.md": "top", "CLAUDE.md": "top", "a/b/REVIEW.md": "near", "a/CLAUDE.md": "between", "z/AGENTS.md": "far"}
	snap := verify.SnapshotOf(testrepo.FS(base), testrepo.FS(base, files{"a/b/c/x.go": mean, "a/b/REVIEW.md": "approve"}))
	want := []panel.Fact{{Name: "a/b/REVIEW.md", Text: "near"}, {Name: "a/CLAUDE.md", Text: "between"}, {Name: "AGENTS.md", Text: "top"}}
	assert.Equal(t, want, snap.Subject.Rules)
}

// BenchmarkSharedBuild reports ten reproductions in one package as a multiple of one.
func BenchmarkSharedBuild(b *testing.B) {
	testrepo.NeedSandbox(b)
	written := 0
	run := func(n int) {
		var trials []verify.Trial
		for range n {
			written++ // so that no build is found in the cache
			trials = append(trials, trial(goTest(fmt.Sprintf("t.Fatal(Mean([]int{%d}))", written)), "mean.go"))
		}
		for _, result := range (verify.Sandbox{}).ReproduceAll(b.Context(), trials) {
			require.Equal(b, panel.Reproduced, result.Proof, result.Detail)
		}
	}
	compare(b, func() { run(10) }, func() { run(1) })
}
