// Command outranks shows one reproduced refutation beating two confirmations.
// The seats are scripted, so it needs no key; the test really runs, so it needs
// Linux and bubblewrap.
package main

import (
	"context"
	"fmt"
	"log"
	"testing/fstest"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/fake"
	"github.com/crossexam/crossexam/quorum"
	"github.com/crossexam/crossexam/verify"
)

var (
	base = fstest.MapFS{"go.mod": {Data: []byte("module m\n\ngo 1.25\n")}}
	head = fstest.MapFS{"go.mod": base["go.mod"], "mean.go": {Data: []byte(`package m

func Mean(xs []int) (sum int) {
	for _, x := range xs {
		sum += x
	}
	return sum / len(xs)
}
`)}}
)

func main() {
	ctx := context.Background()
	dissent := fake.Finds(panel.Finding{Attack: "Call Mean(nil).", Repro: &panel.Reproduction{
		Path: "nil_test.go", Content: `package m; import "testing"; func TestNil(*testing.T) { Mean(nil) }`,
	}})
	v := verify.Verifier{
		Panel:      panel.Of(fake.Clean(), panel.Correctness, panel.Regression).With(panel.Seat{Skeptic: dissent}),
		Policy:     quorum.RefutationOutranks(),
		Reproducer: verify.Sandbox{},
	}
	report, err := v.Review(ctx, verify.SnapshotOf(base, head), panel.Refute("Mean takes any slice"))
	if err != nil {
		log.Fatal(err)
	}
	for _, claim := range report.FailedClaims {
		// fail 1 against 2 reproduced
		fmt.Println(report.Outcome, claim.RefutedBy, "against", claim.ClearedBy, claim.Proof)
	}
}
