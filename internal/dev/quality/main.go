// Quality prints the table on merging findings in docs/measurements.md.
//
//	go run ./internal/dev/quality reviews.jsonl cases
//
// reviews.jsonl holds one change a line: "golden", its known defects, and
// "findings", each with a "reviewer", "id", "title", "text", "file", "line" and
// the ids of the "golden" defects that it describes.
//
// cases is a folder with one folder a change. Each has replies/hunt-*.txt, the
// replies of its seats, and labels.json, whose "findings" give the "group" of
// each "seat" and "id".
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

func main() {
	if err := run(os.Stdout, os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "quality:", err)
		os.Exit(1)
	}
}

func run(w io.Writer, args []string) error {
	if len(args) != 2 {
		return errors.New("give two paths: the reviews' JSON Lines file, and the folder of cases")
	}
	reviews, err := readReviews(args[0])
	if err != nil {
		return err
	}
	cases, err := readCases(args[1])
	if err != nil {
		return err
	}
	ranked := rankReviewers(reviews)
	if len(ranked) < panelSize {
		return fmt.Errorf("%s has %d reviewers, and a panel needs %d", args[0], len(ranked), panelSize)
	}
	panels, best := panelsOf(ranked), ranked[:panelSize]

	var table strings.Builder
	table.WriteString("| measure | method | F1 | precision | recall |\n|---|---|---|---|---|\n")
	row := func(measure, method string, s score) {
		fmt.Fprintf(&table, "| %s | %s | %.3f | %.2f | %.2f |\n",
			measure, method, s.f1(), ratio(s.right, s.given), ratio(s.right, s.wanted))
	}
	for _, m := range methods() {
		var s score
		for _, panel := range panels {
			s.add(pairScore(only(reviews, panel), m))
		}
		row(fmt.Sprintf("Duplicate pairs in %d real changes, over %d panels of three", len(reviews), len(panels)),
			m.name, s)
	}
	for _, m := range methods() {
		row(fmt.Sprintf("Duplicate pairs in the saved replies to %d changes", len(cases)), m.name, pairScore(cases, m))
	}
	const defects = "Known defects of the real changes"
	row(defects, "the best reviewer alone", soloScore(reviews, ranked[0]))
	for _, m := range methods() {
		row(defects, "2-of-3 over the best three, "+m.name, quorumScore(only(reviews, best), m))
	}
	_, err = io.WriteString(w, table.String())
	return err
}
