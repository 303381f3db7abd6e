package main

import (
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
)

func TestTheREADMEShowsWhatTheDemoPrints(t *testing.T) {
	readme, err := os.ReadFile("../../README.md")
	require.NoError(t, err)
	varying := regexp.MustCompile(`\b[0-9a-f]{7,}\b| *\b[\d.]+m?s\b`) // commit ids and times

	printed := testrepo.Stdout(t, main)

	assert.Contains(t, printed, "Unquote now panics")
	assert.Contains(t, varying.ReplaceAllString(string(readme), ""), varying.ReplaceAllString(printed, ""))
}
