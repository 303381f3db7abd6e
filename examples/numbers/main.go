// Command numbers checks a report's figure against the raw data. The subject is
// a file, not a change, and the seat is a function; a model with the lens
// panel.DoesItReproduce could take its place.
package main

import (
	"bytes"
	"context"
	"encoding/csv"
	"fmt"
	"io/fs"
	"log"
	"os"
	"strconv"
	"strings"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/verify"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: numbers DIR, which holds report.md and orders.csv")
	}
	if err := check(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func check(dir string) error {
	v := verify.Verifier{Panel: panel.Of(panel.SkepticFunc(recount), panel.DoesItReproduce)}
	report, err := v.Run(context.Background(), verify.Request{Dir: dir, Files: []string{"report.md"}})
	if err != nil {
		return err
	}
	for _, e := range report.Confirmed {
		fmt.Printf("line %d: %s\n", e.Line, e.Evidence)
	}
	return report.Err()
}

// recount sums the orders, each once, and holds the report to that total.
func recount(_ context.Context, a panel.Assignment) (panel.Reply, error) {
	path := a.Subject.Files[0].Path
	data, err := fs.ReadFile(a.Trees.Head, strings.TrimSuffix(path, "report.md")+"orders.csv")
	if err != nil {
		return panel.Reply{}, err
	}
	rows, err := csv.NewReader(bytes.NewReader(data)).ReadAll()
	if err != nil || len(rows) < 2 || len(rows[0]) != 2 {
		return panel.Reply{}, fmt.Errorf("orders.csv must have a header and rows of order,amount: %w", err)
	}
	total, seen := 0, map[string]bool{}
	for _, row := range rows[1:] {
		amount, err := strconv.Atoi(row[1])
		if err != nil {
			return panel.Reply{}, err
		}
		if !seen[row[0]] {
			total, seen[row[0]] = total+amount, true
		}
	}
	recounted := fmt.Sprintf("%d distinct orders sum to %d", len(seen), total)
	if strings.Contains(a.Subject.Files[0].Patch, fmt.Sprintf("Revenue: %d\n", total)) {
		return panel.Reply{FailedAttacks: []string{recounted}}, nil
	}
	return panel.Reply{Findings: []panel.Finding{{
		ID: "wrong-total", Title: "The revenue does not match the orders",
		File: path, Quote: "Revenue:", Evidence: recounted,
	}}}, nil
}
