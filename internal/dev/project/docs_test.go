package project

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/providers/gotool"
	"github.com/crossexam/crossexam/providers/lint"
	"github.com/crossexam/crossexam/verify/config"
)

var project = os.DirFS(root)

// contents returns the files that match glob, by path.
func contents(t *testing.T, glob string) map[string]string {
	texts := map[string]string{}
	require.NoError(t, doublestar.GlobWalk(project, glob, func(name string, _ fs.DirEntry) error {
		data, err := fs.ReadFile(project, name)
		texts[name] = string(data)
		return err
	}, doublestar.WithFilesOnly()))
	require.NotEmpty(t, texts, glob)
	return texts
}

const manual = "{README.md,docs/*.md}"

func snippets(text, language string) (found []string) {
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```$").FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func squeeze(code string) string { return strings.Join(strings.Fields(code), " ") }

func TestEveryGoSnippetIsFromCompiledCode(t *testing.T) {
	var code strings.Builder
	for name, text := range contents(t, "**/*.go") {
		if !strings.Contains(name, "testdata/") {
			code.WriteString(squeeze(text))
		}
	}
	for name, text := range contents(t, manual) {
		for _, snippet := range snippets(text, "go") {
			assert.True(t, strings.Contains(code.String(), squeeze(snippet)), "%s: no Go file holds\n%s", name, snippet)
		}
	}
}

func TestEveryYAMLSnippetLoads(t *testing.T) {
	for name, text := range contents(t, manual) {
		for _, snippet := range snippets(text, "yaml") {
			_, err := config.Load(testrepo.FS(testrepo.Files{".crossexam.yaml": snippet}))
			if strings.Contains(snippet, "criteria:") {
				_, err = contract.Parse([]byte(snippet))
			}
			assert.NoError(t, err, "%s:\n%s", name, snippet)
		}
	}
}

func TestEveryLinkLeadsSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^):#]+)(#[^)]*)?\)`)
	for name, text := range contents(t, manual) {
		for _, match := range link.FindAllStringSubmatch(regexp.MustCompile("(?s)```.*?```").ReplaceAllString(text, ""), -1) {
			_, err := fs.Stat(project, path.Join(path.Dir(name), match[1]))
			assert.NoError(t, err, name)
		}
	}
}

func TestEveryRuleIsInTheManual(t *testing.T) {
	page := contents(t, "docs/witnesses.md")["docs/witnesses.md"]
	for _, rule := range append(gotool.Rules(), lint.Rules()...) {
		assert.Contains(t, page, "`"+rule+"`")
	}
}
