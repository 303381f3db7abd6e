package audit_test

import (
	"context"
	"fmt"
	"os"

	"github.com/crossexam/crossexam/verify"
	"github.com/crossexam/crossexam/verify/audit"
)

func Example() {
	dir, err := os.MkdirTemp("", "trail")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	ctx, trail := context.Background(), audit.Trail{Root: dir}

	run, err := trail.AddReport(ctx, &verify.Report{Outcome: verify.Pass, Description: "Round refunds"})
	if err != nil {
		panic(err)
	}
	// Later, a defect turns up in that change.
	if _, err := trail.AddEscape(ctx, audit.Escape{Run: run.ID(), Description: "Refunds lose a cent"}); err != nil {
		panic(err)
	}
	rate, err := trail.ErrorRate()
	fmt.Println(rate.Escaped, "of", rate.Passes, err)
	// Output: 1 of 1 <nil>
}
