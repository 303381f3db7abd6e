package lint_test

import (
	"fmt"

	"github.com/crossexam/crossexam/providers/gotool"
	"github.com/crossexam/crossexam/providers/lint"
)

// A Go service with a JavaScript front end needs witnesses for both.
func Example() {
	web := &lint.Options{Paths: []string{"web/**"}}
	p := gotool.Panel(nil).With(
		lint.SARIF("cd web && npx eslint --format @microsoft/eslint-formatter-sarif .", web),
		lint.Test("cd web && node --test --test-reporter=junit", web),
	)
	for _, seat := range p.Seats[len(gotool.Panel(nil).Seats):] {
		fmt.Println(seat.Name, seat.Covers("web/app.js"), seat.Covers("main.go"))
	}
	// Output:
	// sarif true false
	// test true false
}
