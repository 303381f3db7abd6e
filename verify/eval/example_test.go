package eval_test

import (
	"context"
	"log"
	"os"

	"github.com/crossexam/crossexam/verify/eval"
)

// This scores the current directory's settings on the regressions of its last 500 commits.
func Example() {
	ctx := context.Background()
	cases, err := eval.Mine(ctx, ".", &eval.MineOptions{Last: 500})
	if err != nil {
		log.Fatal(err)
	}
	result, err := eval.Run(ctx, cases, &eval.Options{MaxCost: 20})
	if err != nil {
		log.Fatal(err)
	}
	if err := result.WriteText(os.Stdout); err != nil {
		log.Fatal(err)
	}
}
