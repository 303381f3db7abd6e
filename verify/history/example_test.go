package history_test

import (
	"context"
	"fmt"
	"log"
	"testing/fstest"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/fake"
	"github.com/crossexam/crossexam/verify"
	"github.com/crossexam/crossexam/verify/history"
)

func ExampleCompare() {
	review := func(findings ...panel.Finding) *verify.Report {
		change := fstest.MapFS{"mean.py": {Data: []byte("total = sum(xs)\nmean = total / len(xs)\n")}}
		v := verify.Verifier{Panel: panel.Of(fake.Finds(findings...))}
		report, err := v.Review(context.Background(), verify.SnapshotOf(nil, change), panel.Hunt())
		if err != nil {
			log.Fatal(err)
		}
		return report
	}
	first := review(
		panel.Finding{ID: "overflow", Title: "The total can wrap around", File: "mean.py", Line: 1},
		panel.Finding{ID: "empty", Title: "An empty list divides by zero", File: "mean.py", Line: 2},
	)
	second := review(panel.Finding{ID: "zero", Title: "Division by zero for no values", File: "mean.py", Line: 2})
	for _, f := range history.Compare(first, second) {
		fmt.Println(f.ID, f.Fate)
	}
	// Output:
	// overflow fixed
	// zero open
}
