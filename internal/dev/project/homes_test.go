package project

import (
	"go/ast"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/crossexam/crossexam/internal/golang/syntax"
)

// shipped returns the Go files that users run, parsed.
func shipped(t *testing.T) (files []*syntax.File) {
	for name, text := range contents(t, "**/*.go") {
		if syntax.IsCode(name) && !strings.Contains(name, "testdata/") && !strings.HasPrefix(name, "internal/dev/") {
			files = append(files, syntax.Parse(name, []byte(text)))
		}
	}
	return files
}

// A command is a list of words, or the arguments of a call to os/exec or proc.Shell.
func TestOnlyTheToolchainStartsGo(t *testing.T) {
	starters := map[string]bool{}
	for _, file := range shipped(t) {
		for n := range ast.Preorder(file.File) {
			var words []ast.Expr
			switch n := n.(type) {
			case *ast.CompositeLit:
				words = n.Elts[:min(len(n.Elts), 1)]
			case *ast.CallExpr:
				if callee := file.Text(n.Fun); strings.HasPrefix(callee, "exec.") || strings.HasSuffix(callee, ".Shell") {
					words = n.Args
				}
			}
			for _, word := range words {
				if text := file.Text(word); text == `"go"` || strings.HasPrefix(text, `"go `) {
					starters[path.Dir(file.Path)] = true
				}
			}
		}
	}
	assert.Equal(t, map[string]bool{"internal/golang/toolchain": true}, starters)
}

func TestEachInternalPackageHasTestsOfItsOwn(t *testing.T) {
	untested := map[string]bool{}
	for _, file := range shipped(t) {
		dir := path.Dir(file.Path)
		if strings.Contains(dir, "internal/") && len(syntax.FilesIn(project, dir, syntax.IsTest)) == 0 {
			untested[dir] = true
		}
	}
	assert.Empty(t, untested)
}
