package verify_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/internal/run/nest"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/fake"
	"github.com/crossexam/crossexam/verify"
)

func init() { testrepo.SeedProperties() }

func TestMain(m *testing.M) {
	os.Unsetenv(nest.Var) // these tests review fixtures, even while they are under review themselves
	goleak.VerifyTestMain(m)
}

type files = testrepo.Files

const mean = `package m

// Mean is the average of xs, and 0 for none.
func Mean(xs []int) int {
	sum := 0
	for _, x := range xs {
		sum += x
	}
	return sum / len(xs)
}
`

var (
	module  = files{"go.mod": testrepo.GoMod, "doc.go": "package m\n"}
	addMean = files{"mean.go": mean}

	divides = panel.Finding{
		ID: "divide-by-zero", Title: "Mean divides by zero on an empty slice", File: "mean.go", Line: 9, Severity: panel.High,
		Attack: "Call Mean(nil).", Reasoning: "len(xs) is 0, so the division panics.", Fix: "Return 0 for an empty slice.",
	}
	truncates = panel.Finding{
		ID: "integer-truncation", Title: "Integer division truncates the fraction", File: "mean.go", Line: 9, Severity: panel.Low,
		Attack: "Mean of 1 and 2 gives 1.", Reasoning: "The result is rounded toward zero and loses precision.", Fix: "Use float64.",
	}
)

// change returns the snapshot of a module to which the layers are added.
func change(layers ...files) *verify.Snapshot {
	return verify.SnapshotOf(testrepo.FS(module), testrepo.FS(append([]files{module}, layers...)...))
}

func with(f panel.Finding, edit func(*panel.Finding)) panel.Finding {
	edit(&f)
	return f
}

func rated(f panel.Finding, severity panel.Level) panel.Finding {
	return with(f, func(f *panel.Finding) { f.Severity = severity })
}

func seated(skeptics ...panel.Skeptic) (p panel.Panel) {
	for _, s := range skeptics {
		p = p.With(panel.Seat{Skeptic: s})
	}
	return p
}

func script(steps ...fake.Step) *fake.Skeptic { return &fake.Skeptic{Script: steps} }

func finds(findings ...panel.Finding) fake.Step { return fake.Step{Findings: findings} }

func review(t testing.TB, v verify.Verifier, snap *verify.Snapshot, task panel.Task) *verify.Report {
	t.Helper()
	report, err := v.Review(t.Context(), snap, task)
	require.NoError(t, err)
	return report
}

func hunt(t testing.TB, v verify.Verifier) *verify.Report {
	t.Helper()
	return review(t, v, change(addMean), panel.Hunt())
}

func ids(entries []verify.Entry) (list []string) {
	for _, e := range entries {
		list = append(list, e.ID)
	}
	return list
}
