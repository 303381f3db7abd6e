package eval_test

import (
	"context"
	"fmt"
	"io/fs"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/verify"
	"github.com/crossexam/crossexam/verify/config"
	"github.com/crossexam/crossexam/verify/eval"
)

const (
	sound  = "package m\n\nfunc Abs(n int) int {\n\tif n < 0 {\n\t\treturn -n\n\t}\n\treturn n\n}\n\nfunc One() int { return 1 }\n"
	helper = "\nfunc want(t *testing.T, got, want int) {\n\tif got != want {\n\t\tt.Fatal(got)\n\t}\n}\n"
)

var (
	broken = strings.Replace(sound, "n < 0", "n < -1", 1)
	mended = strings.Replace(sound, "n < 0", "n <= -1", 1)
)

func goTest(name, body string) string {
	return fmt.Sprintf("package m\n\nimport \"testing\"\n\nfunc %s(t *testing.T) {\n\t%s\n}\n", name, body)
}

// A history is a repository with one regression, and one ordinary commit before its fix.
type history struct {
	dir           string
	bug, ordinary eval.Case
}

func newHistory(t *testing.T) history {
	h := history{dir: testrepo.New(t, testrepo.Files{
		"go.mod": testrepo.GoMod, "abs.go": sound, "abs_test.go": goTest("TestAbs", "want(t, Abs(-2), 2)") + helper,
	})}
	h.bug = eval.Case{Kind: eval.Regression, Package: ".", Tests: []string{"TestMinusOne"}, File: "abs.go", Func: "Abs"}
	h.bug.Commit = h.commit(t, "Tidy Abs", testrepo.Files{"abs.go": broken})
	h.ordinary = eval.Case{Kind: eval.Ordinary}
	h.ordinary.Commit = h.commit(t, "Add Two", testrepo.Files{"two.go": "package m\n\nfunc Two() int { return 2 }\n"})
	h.bug.What = "Fix Abs for minus one"
	h.bug.Fix = h.commit(t, h.bug.What, testrepo.Files{
		"abs.go": mended, "minus_test.go": goTest("TestMinusOne", "want(t, Abs(-1), 1)"),
	})
	return h
}

func (h history) commit(t *testing.T, message string, files testrepo.Files) string {
	testrepo.Commit(t, h.dir, message, files)
	return testrepo.Git(t, h.dir, "rev-parse", "HEAD")
}

// seats are skeptics by their kind. One whose kind starts with "tool" is a witness.
type seats map[string]panel.Skeptic

// options seats the skeptics named in use.
func (h history) options(t *testing.T, all seats, use ...string) *eval.Options {
	kinds := map[string]config.Kind{}
	for name, skeptic := range all {
		kinds[name] = config.Kind{
			Witness: strings.HasPrefix(name, "tool"),
			New:     func(string, *config.Config) (panel.Skeptic, error) { return skeptic, nil },
		}
	}
	runner := config.Runner{
		Registry: config.Registry{Kinds: kinds},
		Override: func(c *config.Config) error { return c.SetSeats(use...) },
	}
	return &eval.Options{Dir: h.dir, Runner: runner, Store: eval.Store{Dir: t.TempDir()}, Reproducer: byReading}
}

// byReading stands in for a sandbox where no test is under test: a test fails where Abs is broken.
var byReading = verify.ReproducerFunc(func(_ context.Context, trial verify.Trial) (panel.Proof, string, error) {
	if text, _ := fs.ReadFile(trial.Tree, "abs.go"); string(text) == broken {
		return panel.Reproduced, "it fails", nil
	}
	return panel.NotReproduced, "it passes", nil
})

func run(t *testing.T, opts *eval.Options, cases ...eval.Case) *eval.Result {
	t.Helper()
	result, err := eval.Run(t.Context(), cases, opts)
	require.NoError(t, err)
	return result
}

// inAbs is a finding in Abs, with a test unless body is empty.
func inAbs(file, body string) panel.Finding {
	f := panel.Finding{ID: "minus-one", Title: "Abs of minus one is negative", File: "abs.go", Line: 4, Evidence: "Abs(-1)"}
	if body != "" {
		f.Repro = &panel.Reproduction{Path: file, Content: goTest("TestMinusOne", body), Test: "TestMinusOne"}
	}
	return f
}
