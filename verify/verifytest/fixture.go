package verifytest

import (
	"strings"
	"testing/fstest"

	"github.com/crossexam/crossexam/internal/repo/diff"
	"github.com/crossexam/crossexam/panel"
)

const (
	meanBefore = `package mean

// Mean returns the average of xs, or 0 if there are none.
func Mean(xs []int) int {
	if len(xs) == 0 {
		return 0
	}
	sum := 0
	for _, x := range xs {
		sum += x
	}
	return sum / len(xs)
}
`
	meanGuard = "\tif len(xs) == 0 {\n\t\treturn 0\n\t}\n"
)

// change returns a small Go module in whose one file, with the given name, a change drops a needed guard.
func change(file string) (panel.Subject, panel.Trees) {
	tree := func(source string) fstest.MapFS {
		return fstest.MapFS{
			"go.mod": {Data: []byte("module example.com/mean\n\ngo 1.22\n"), Mode: 0o644},
			file:     {Data: []byte(source), Mode: 0o644},
		}
	}
	after := strings.Replace(meanBefore, meanGuard, "", 1)
	changed := panel.File{Path: file, OldPath: file, Patch: diff.Compute([]byte(meanBefore), []byte(after)), Removed: 3}
	subject := panel.Subject{
		Description: "Simplify Mean", Files: []panel.File{changed},
		Rules: []panel.Fact{{Name: "style", Text: "No function panics."}},
		Facts: []panel.Fact{{Name: "command", Text: "go test ./..."}},
	}
	return subject, panel.Trees{Base: tree(meanBefore), Head: tree(after)}
}

// divisionByZero is the defect of that change, in mean.go.
func divisionByZero() panel.Finding {
	return panel.Finding{
		ID: "divide-by-zero", Title: "Mean divides by zero", Severity: panel.High,
		File: "mean.go", Line: 9, Location: "Mean",
		Attack: "Call Mean(nil).", Evidence: "panic: integer divide by zero",
		Reasoning: "The guard is gone.", Fix: "Put it back.",
	}
}

const meanClaim = "Mean(nil) returns 0"
