package verifytest_test

import (
	"testing"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers"
	"github.com/crossexam/crossexam/providers/anthropic"
	"github.com/crossexam/crossexam/providers/gotool"
	"github.com/crossexam/crossexam/quorum"
	"github.com/crossexam/crossexam/render"
	"github.com/crossexam/crossexam/verify"
	"github.com/crossexam/crossexam/verify/verifytest"
)

// These examples are the bodies of tests, so they are compiled and not run.
var (
	t         *testing.T
	modelName string
)

func Example() {
	verifytest.Wired(t, "./cmd/shop", "cart.Total")
	verifytest.Green(t, "contract.yaml", nil)
	verifytest.Passes(t, verify.Verifier{Panel: gotool.Panel(nil)}, verify.Request{Base: "origin/main"})
}

func ExampleReplay() {
	live := providers.NewSkeptic(anthropic.New(modelName, nil), nil)
	skeptic := verifytest.Replay(t, "testdata/rotate.json", live)
	v := verify.Verifier{Panel: panel.Of(skeptic, panel.Correctness, panel.Security, panel.FailurePaths)}
	verifytest.Holds(t, v, verify.Request{Files: []string{"token.go"}}, "Rotate refuses an expired token")
}

func Example_conformance() {
	verifytest.Policy(t, quorum.KOfN(2, 3))
	verifytest.Renderer(t, render.Comment{}, &verifytest.RendererOptions{Markdown: true})
	verifytest.Skeptic(t, gotool.Vet(nil).Skeptic, &verifytest.SkepticOptions{Witness: true})
}
