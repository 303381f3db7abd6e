package verify_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"testing/fstest"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers"
	"github.com/crossexam/crossexam/providers/anthropic"
	"github.com/crossexam/crossexam/providers/fake"
	"github.com/crossexam/crossexam/providers/gotool"
	"github.com/crossexam/crossexam/quorum"
	"github.com/crossexam/crossexam/render"
	"github.com/crossexam/crossexam/verify"
)

var (
	ctx = context.Background()

	baseFS = fstest.MapFS{"go.mod": {Data: []byte("module m\n")}}
	headFS = fstest.MapFS{"go.mod": baseFS["go.mod"], "mean.go": {Data: []byte(mean)}}
	defect = panel.Finding{ID: "divide-by-zero", Title: "Mean divides by zero", File: "mean.go", Line: 9}
)

// No key, no set-up: the Go toolchain takes the seats.
func Example() {
	v := verify.Verifier{Panel: gotool.Panel(nil)}
	report, err := v.Run(ctx, verify.Request{Dir: ".", Base: "origin/main"})
	if err != nil {
		log.Fatal(err) // it could not run
	}
	fmt.Println(report.Err()) // nil only for a pass
}

// Three lenses on one model, and one reproduced refutation outranks the rest.
func Example_models() {
	skeptic := providers.NewSkeptic(anthropic.New(os.Getenv("MODEL"), nil), nil)
	v := verify.Verifier{
		Panel:      panel.Of(skeptic, panel.Correctness, panel.Concurrency, panel.FailurePaths),
		Policy:     quorum.RefutationOutranks(),
		Reproducer: verify.Sandbox{},
	}
	report, err := v.Run(ctx, verify.Request{Dir: ".", Claims: []string{"Rotate refuses an expired token"}})
	if err == nil {
		err = render.Markdown{}.Render(os.Stdout, report)
	}
	fmt.Println(err, report.Err())
}

// In a user's tests: no git, no network, no clock.
func Example_fakes() {
	v := verify.Verifier{Panel: panel.Of(fake.Finds(defect), panel.Correctness, panel.Security, panel.Regression)}
	report, err := v.Review(ctx, verify.SnapshotOf(baseFS, headFS), panel.Hunt())
	fmt.Println(report.Headline, report.Confirmed[0].Votes, err)
	// Output: Failed with 1 confirmed defect. 3 <nil>
}

// Each stage can be called alone, and what passes between them is plain data.
func ExampleVerifier_Hear() {
	snap := verify.SnapshotOf(baseFS, headFS)
	misplaced := panel.Finding{ID: "divide-by-zero", File: "b/mean.go", Line: 240, Quote: "return sum / len(xs)"}

	ballots, err := panel.Of(fake.Finds(misplaced)).Convene(ctx, panel.Assignment{Subject: snap.Subject, Trees: snap.Trees}, nil)
	if err != nil {
		log.Fatal(err)
	}
	hearing := verify.Verifier{}.Hear(ctx, snap, panel.Hunt(), ballots)
	report, err := verify.Adjudicate(ctx, hearing)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Outcome, report.Confirmed[0].File, report.Confirmed[0].Line)
	// Output: fail mean.go 9
}
