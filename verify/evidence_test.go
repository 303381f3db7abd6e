package verify_test

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/fake"
	"github.com/crossexam/crossexam/verify"
)

func TestGrounding(t *testing.T) {
	const cart = "package cart\n\ntype Cart struct{}\n\nfunc Total() {}\n\nfunc (c *Cart) Total() int {\n\treturn 0\n}\n"
	base := files{"old/name.go": cart, "gone.go": "package m\n\nfunc Gone() {}\n", "guard.go": "package m\n\nfunc F() {\n\tmustCheck()\n}\n"}
	head := files{"shop/cart.go": cart, "mean.go": mean, "guard.go": "package m\n\nfunc F() {}\n", "a/x.py": "import os\n\ndef load_all():\n", "b/x.py": "\n"}
	snap := verify.SnapshotOf(testrepo.FS(base), testrepo.FS(head))
	for _, c := range []struct {
		cited panel.Finding
		want  string
	}{
		{panel.Finding{File: "./mean.go", Line: 9}, "mean.go:9 Mean"},
		{panel.Finding{File: "b/mean.go", Line: 9}, "mean.go:9 Mean"},
		{panel.Finding{File: `C:\work\copy\shop\cart.go`, Line: 8}, "shop/cart.go:8 Cart.Total"},
		{panel.Finding{File: "cart.go", Line: 3}, "shop/cart.go:3 "},
		{panel.Finding{File: "old/name.go", Location: "(*Cart).Total"}, "shop/cart.go:7 Cart.Total"},
		{panel.Finding{File: "mean.go", Line: 240, Quote: "+\treturn sum/len(xs)"}, "mean.go:9 Mean"},
		{panel.Finding{File: "mean.go", Line: 1, Location: "Mean, 1"}, "mean.go:4 Mean"},
		{panel.Finding{File: "mean.go", Line: 7, Location: "Mean, 7", Quote: "misquoted"}, "mean.go:7 Mean"},
		{panel.Finding{Quote: "sum += x"}, "mean.go:7 Mean"},
		{panel.Finding{File: "gone.go", Location: "Gone"}, "gone.go:3 Gone"},
		{panel.Finding{File: "guard.go", Quote: "mustCheck()"}, "guard.go:3 F"},
		{panel.Finding{File: "a/x.py", Location: "in load_all"}, "a/x.py:3 "},
		{panel.Finding{File: "x.py", Line: 1}, "guess"},
		{panel.Finding{File: "mean.go", Line: 240}, "guess"},
		{panel.Finding{File: "mean.go", Location: "somewhere"}, "guess"},
		{panel.Finding{File: "../mean.go", Line: 9}, "guess"},
		{panel.Finding{Line: 9}, "guess"},
	} {
		r, got := review(t, verify.Verifier{Panel: panel.Of(fake.Finds(c.cited))}, snap, panel.Hunt()), "guess"
		if len(r.Confirmed) == 1 {
			got = fmt.Sprintf("%s:%d %s", r.Confirmed[0].File, r.Confirmed[0].Line, r.Confirmed[0].Function)
		} else {
			assert.Contains(t, r.Unconfirmed[0].Note, "a guess")
		}
		assert.Equal(t, c.want, got, "%+v", c.cited)
	}
}

func FuzzGrounding(f *testing.F) {
	f.Add("b/mean.go:9", "Mean, L9", "+ return sum", 9, mean)
	f.Add(`..\x`, "…", "`", -1, "func (")
	f.Fuzz(func(t *testing.T, file, location, quote string, line int, text string) {
		cited := panel.Finding{File: file, Location: location, Quote: quote, Line: line}
		r := review(t, verify.Verifier{Panel: panel.Of(fake.Finds(cited))}, change(files{"mean.go": text, "x.py": text}), panel.Hunt())
		require.Equal(t, 1, len(r.Confirmed)+len(r.Unconfirmed))
		require.NotEqual(t, verify.Pass, r.Outcome)
		for _, e := range r.Confirmed {
			require.Contains(t, []string{"mean.go", "x.py", "doc.go", "go.mod"}, e.File)
			require.Positive(t, e.Line)
		}
	})
}

var reworded = panel.Finding{
	ID: "empty-slice-panic", Title: "An empty slice makes Mean divide by zero", File: "mean.go", Line: 12,
	Attack: "Pass nil.", Reasoning: "With no elements len(xs) is zero and the division panics.",
}

// moved is addMean, three lines further down.
var moved = files{"mean.go": strings.Replace(mean, "\n", "\n\nvar _ = 1\n\n", 1)}

func TestAFingerprintSurvivesRewordingAndMovedLines(t *testing.T) {
	first := hunt(t, verify.Verifier{Panel: panel.Of(fake.Finds(divides))})
	later := review(t, verify.Verifier{Panel: panel.Of(fake.Finds(reworded))}, change(moved), panel.Hunt())
	assert.Equal(t, first.Confirmed[0].Fingerprint, later.Confirmed[0].Fingerprint)
}

func TestAWaiverFollowsItsDefectAndNoOther(t *testing.T) {
	dir := testrepo.New(t, module)
	entry, err := hunt(t, verify.Verifier{Panel: panel.Of(fake.Finds(divides))}).Find(divides.ID)
	require.NoError(t, err)
	_, err = verify.Waive(t.Context(), dir, entry.Finding, "Callers check.")
	require.NoError(t, err)
	testrepo.Write(t, dir, moved)
	run := func(findings ...panel.Finding) *verify.Report {
		r, err := verify.Verifier{Panel: panel.Of(fake.Finds(findings...))}.Run(t.Context(), verify.Request{Dir: dir, Base: "HEAD"})
		require.NoError(t, err)
		return r
	}

	r := run(reworded)
	assert.Equal(t, verify.Fail, r.Outcome, "a change cannot waive its own findings")
	assert.Contains(t, r.Notes[0], ".crossexam/waivers.json")

	testrepo.Git(t, dir, "add", ".crossexam")
	testrepo.Git(t, dir, "commit", "-qm", "Waive")
	r = run(reworded, with(truncates, func(f *panel.Finding) { f.Line = 12 }))
	assert.Equal(t, []string{reworded.ID}, ids(r.Waived))
	assert.Contains(t, r.Waived[0].Note, "Callers check.")
	assert.Equal(t, []string{truncates.ID}, ids(r.Confirmed))

	testrepo.Write(t, dir, files{"mean.go": mean + strings.ReplaceAll(strings.ReplaceAll(mean[10:], "Mean", "Rate"), "xs", "hits")})
	assert.Empty(t, run(with(divides, func(f *panel.Finding) { f.Line = 18 })).Waived, "the same mistake in another function")
}

func TestWaiveLosesNothing(t *testing.T) {
	dir := t.TempDir()
	var wg sync.WaitGroup
	for i := range 8 {
		wg.Go(func() {
			_, err := verify.Waive(t.Context(), dir, panel.Finding{ID: fmt.Sprint(i)}, "Known.")
			assert.NoError(t, err)
		})
	}
	wg.Wait()
	data, err := os.ReadFile(dir + "/.crossexam/waivers.json")
	require.NoError(t, err)
	waivers, err := verify.ParseWaivers(data)
	require.NoError(t, err)
	assert.Len(t, waivers, 8)

	for text, want := range map[string]string{`{"schema": 2}`: "upgrade", `{"schema": 1, "waivers": [`: "damaged", `{"schema": 1, "waivers": [{}]}`: "no reason"} {
		before := testrepo.Contents(t, testrepo.Write(t, dir, files{".crossexam/waivers.json": text}))
		_, err := verify.Waive(t.Context(), dir, divides, "Known.")
		assert.ErrorContains(t, err, want)
		assert.Equal(t, before, testrepo.Contents(t, dir))
	}
}

func TestNoKeyReachesAReport(t *testing.T) {
	const key = "not-shaped-like-a-key"
	t.Setenv("OPENAI_API_KEY", key)
	leaky := seated(fake.Finds(with(divides, func(f *panel.Finding) { f.Evidence = key })), fake.Says(key), fake.Fails(fmt.Errorf("bad key %s", key)))
	text := fmt.Sprintf("%+v", review(t, verify.Verifier{Panel: leaky}, change(addMean, files{"k.go": key}), panel.Hunt()))
	assert.NotContains(t, text, key)
	assert.Contains(t, text, "bad key [masked]")
}
