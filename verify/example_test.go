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

// securityBlocks is a majority, except that the security seat alone can sustain a serious defect.
type securityBlocks struct{}

func (securityBlocks) String() string { return "security-blocks" }

func (securityBlocks) Decide(votes []quorum.Vote) quorum.Decision {
	majority := quorum.Majority().Decide(votes)
	for _, v := range votes {
		switch {
		case v.Voter != "security" || majority.Result == quorum.Sustained:
		case v.Answer == quorum.Defect && panel.Level(v.Severity) >= panel.High:
			return quorum.Decision{Result: quorum.Sustained, Final: true, Why: "the security seat calls it serious"}
		case v.Answer == quorum.Absent:
			return quorum.Decision{Why: "the security seat is absent"}
		}
	}
	return majority
}

// A policy sees whose vote each is, and how severe.
func ExampleVerifier_policy() {
	security := fake.Finds(
		panel.Finding{ID: "injection", Title: "A name is pasted into SQL", File: "q.go", Line: 1, Severity: panel.High},
		panel.Finding{ID: "chatty-log", Title: "Errors are logged twice", File: "q.go", Line: 1, Severity: panel.Low},
	)
	v := verify.Verifier{
		Panel:  panel.Of(fake.Clean(), panel.Correctness, panel.Regression),
		Policy: securityBlocks{},
	}
	v.Panel = v.Panel.With(panel.Seat{Skeptic: security, Lens: panel.Security})
	change := verify.SnapshotOf(nil, fstest.MapFS{"q.go": {Data: []byte("package q\n")}})
	report, err := v.Review(context.Background(), change, panel.Hunt())
	if err != nil {
		log.Fatal(err)
	}
	for _, cause := range report.Causes {
		fmt.Println(cause.Kind, cause.ID)
	}
	fmt.Println(report.Unconfirmed[0].ID, "is outvoted")
	// Output:
	// defect-confirmed injection
	// chatty-log is outvoted
}
