// Command gate is the tutorial's program: it reviews the current repository's
// work against the branch main, and exits with status 0 only if that passes.
package main

import (
	"context"
	"log"
	"os"

	"github.com/crossexam/crossexam/providers/gotool"
	"github.com/crossexam/crossexam/render"
	"github.com/crossexam/crossexam/verify"
)

func main() {
	v := verify.Verifier{Panel: gotool.Panel(nil)}
	report, err := v.Run(context.Background(), verify.Request{Base: "main"})
	if err != nil {
		log.Fatal(err) // the review could not run
	}
	if err := (render.Text{}).Render(os.Stdout, report); err != nil {
		log.Fatal(err)
	}
	switch report.Outcome {
	case verify.Pass:
	case verify.Fail:
		os.Exit(1)
	default: // verify.Escalate: a person must look
		os.Exit(3)
	}
}
