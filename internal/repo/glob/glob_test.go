package glob_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/repo/glob"
)

func TestGlobsMatchAsInGitignore(t *testing.T) {
	for pattern, want := range map[string]bool{
		"*.go": true, "b": true, "a/": true, "/a": true, "./a/b": true, "a/**/*.go": true,
		"/b": false, "/*.go": false, "b/c.go": false, "c": false,
	} {
		assert.Equal(t, want, glob.Match([]string{"other", pattern}, "a/b/c.go"), pattern)
	}
	assert.False(t, glob.Match([]string{"**"}, ""), "a new file has no old path")
}

func TestALaterGlobTakesBack(t *testing.T) {
	globs := []string{"vendor/", "!vendor/ours/", "*.pb.go"}
	assert.True(t, glob.Match(globs, "vendor/theirs/a.go"))
	assert.False(t, glob.Match(globs, "vendor/ours/a.go"))
	assert.True(t, glob.Match(globs, "vendor/ours/a.pb.go"))
}

func TestAMalformedGlobIsNamed(t *testing.T) {
	require.NoError(t, glob.Validate([]string{"{a,b}/*"}))
	assert.ErrorContains(t, glob.Validate([]string{"a", "[b"}), `"[b"`)
}
