package render_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"testing/fstest"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/fake"
	"github.com/crossexam/crossexam/render"
	"github.com/crossexam/crossexam/verify"
)

func exampleReport() *verify.Report {
	head := fstest.MapFS{"half.go": {Data: []byte("package m\n\nfunc Half(n int) int { return n / 3 }\n")}}
	skeptic := fake.Finds(panel.Finding{
		ID: "thirds", Title: "Half divides by three", File: "half.go", Line: 3, Severity: panel.High,
		Evidence: "Half(6) = 2", Fix: "Divide by two.",
	})
	v := verify.Verifier{Panel: panel.Of(skeptic, panel.Correctness, panel.Security, panel.Regression)}
	report, err := v.Review(context.Background(), verify.SnapshotOf(nil, head), panel.Hunt())
	if err != nil {
		log.Fatal(err)
	}
	return report
}

func ExampleText() {
	report := exampleReport()
	text := render.Text{Color: render.WantsColor(os.Stdout), Hide: render.Hide{Time: true}}
	if err := text.Render(os.Stdout, report); err != nil {
		log.Fatal(err)
	}
	// Output:
	// ✗ FAIL
	//   Failed with 1 confirmed defect.
	//   1 file +3 −0 · 2-of-3
	//
	// Confirmed defects
	//   high  Half divides by three
	//         half.go:3  thirds · 3 of 3 seats
	//         evidence  Half(6) = 2
	//         fix       Divide by two.
	//
	// Seats
	//   correctness  answered
	//   security     answered
	//   regression   answered
}

func ExampleRounds() {
	dir, err := os.MkdirTemp("", "rounds")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)

	rounds := render.Rounds{Dir: dir, Milestone: "m1"}
	for range 2 {
		path, err := rounds.Save(exampleReport())
		fmt.Println(filepath.Base(path), err)
	}
	// Output:
	// implementation-validation.md <nil>
	// implementation-validation-r2.md <nil>
}

func ExampleInertLine() {
	fmt.Println("seat failed:", render.InertLine("\x1b[2Jno key\n✓ PASS"))
	// Output: seat failed: \x1b[2Jno key ✓ PASS
}
