package gotool_test

import (
	"context"
	"fmt"
	"log"
	"testing/fstest"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/gotool"
	"github.com/crossexam/crossexam/verify"
)

// This change breaks a function, and deletes the test that would have said so.
func ExamplePanel() {
	base := fstest.MapFS{
		"go.mod": {Data: []byte("module shop\ngo 1.24")},
		"tax.go": {Data: []byte("package shop\nfunc Tax(cents int) int { return cents / 10 }")},
		"tax_test.go": {Data: []byte(`package shop
			import "testing"
			func TestTax(t *testing.T) { if Tax(200) != 20 { t.Fail() } }`)},
	}
	head := fstest.MapFS{
		"go.mod": base["go.mod"],
		"tax.go": {Data: []byte("package shop\nfunc Tax(cents int) int { return cents / 100 }")},
	}

	v := verify.Verifier{Panel: gotool.Panel(&gotool.Options{TestFlags: []string{"-short"}})}
	report, err := v.Review(context.Background(), verify.SnapshotOf(base, head), panel.Hunt())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Outcome)
	for _, f := range report.Confirmed {
		fmt.Printf("%s:%d: %s (%s)\n", f.File, f.Line, f.Title, f.Rule)
	}
	// Output:
	// fail
	// tax_test.go:3: TestTax was removed, and fails on the new code (test-removed)
}
