package repro

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/value/unique"
)

var (
	unsteady = regexp.MustCompile(strings.Join([]string{
		`0x[0-9a-f]{6,}`, `pc=\w+`, // addresses
		`\w*\.[a-z]\w*:\d+(:\d+)?`, `\bline \d+`, // positions
		`\(\d[\d.hm]*s\)`, `\bin \d[\d.]* ?m?s\b`, `\d{4}[-/]\d\d[-/]\d\d[ T]\d\d:\d\d:\d\d\S*`, // times
		`/tmp/\S+`, `coverage: .*`,
	}, "|"))

	call = regexp.MustCompile(`(?m)^\s*(\S+)\(.*\)\n\s+(.+\.go):\d+`)
)

// Steady returns a failure's text without what differs between runs, or once
// code has moved. The line of a Go test stays, since it says which check failed.
func Steady(text string) string {
	text = unsteady.ReplaceAllStringFunc(text, func(part string) string {
		if strings.Contains(part, "_test.go:") && !strings.HasPrefix(part, "/") {
			return part
		}
		return ""
	})
	return strings.Join(strings.Fields(text), " ")
}

// failureOf says how a test failed: by what it printed, and where a crash took place.
func (t testCopy) failureOf(output string) string {
	root := filepath.ToSlash(t.abs("."))
	var functions []string
	for _, frame := range call.FindAllStringSubmatch(output, -1) {
		if strings.HasPrefix(frame[2], root) && !syntax.IsTest(frame[2]) {
			functions = append(functions, frame[1])
		}
	}
	if strings.Contains(output, "DATA RACE") { // which of the two accesses comes first is chance
		return "a race in " + strings.Join(unique.Sorted(functions), ", ")
	}
	message, _, _ := strings.Cut(output, "\ngoroutine ")
	message = Steady(strings.ReplaceAll(message, root, ""))
	if len(functions) > 0 {
		message += " in " + functions[0]
	}
	return message
}
