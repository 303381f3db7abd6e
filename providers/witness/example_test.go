package witness_test

import (
	"context"
	"fmt"
	"log"
	"strings"
	"testing/fstest"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/witness"
	"github.com/crossexam/crossexam/verify"
)

// unformatted returns a finding for each file of one side that gofmt would change.
func unformatted(ctx context.Context, side *witness.Side) (findings []panel.Finding, err error) {
	out, err := side.Run(ctx, witness.Command{Args: []string{"gofmt", "-l", "."}})
	if err != nil {
		return nil, err
	}
	if out.ExitCode != 0 {
		return nil, fmt.Errorf("gofmt failed: %s", out.Stderr)
	}
	for line := range strings.Lines(string(out.Stdout)) {
		findings = append(findings, panel.Finding{
			Rule: "gofmt", Severity: panel.Low, Title: "The file is not formatted", File: strings.TrimSpace(line),
		})
	}
	return findings, nil
}

func examineFormat(ctx context.Context, r *witness.Review) error {
	head, err := unformatted(ctx, r.Head)
	if err != nil {
		return err
	}
	base, err := unformatted(ctx, r.Base)
	if err != nil {
		return err
	}
	for _, f := range r.Brought(head, base) {
		r.Report(f)
	}
	return nil
}

// This witness holds a change to gofmt, and forgives the files that were untidy before.
func Example() {
	seat := witness.New("gofmt", examineFormat, &witness.Options{Paths: []string{"*.go"}})

	base := fstest.MapFS{"old.go": {Data: []byte("package  shop\n")}}
	head := fstest.MapFS{"old.go": base["old.go"], "new.go": {Data: []byte("package  shop\n")}}
	v := verify.Verifier{Panel: panel.Panel{}.With(seat)}
	report, err := v.Review(context.Background(), verify.SnapshotOf(base, head), panel.Hunt())
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range report.Confirmed {
		fmt.Println(f.ID+":", f.Title)
	}
	// Output: gofmt-new-go: The file is not formatted
}
