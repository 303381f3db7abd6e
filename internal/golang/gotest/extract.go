package gotest

import (
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/value/slice"
)

// Extract returns the named tests of a package's test files with the helpers that
// they need, and without the rest, which may not build in another version of the
// package. The result holds the source of each file that is needed, by its path.
//
// It goes by names, without types, so it may take a helper too many.
func Extract(files []*syntax.File, tests ...string) map[string][]byte {
	decls := slice.FlatMap(files, (*syntax.File).Decls)
	wanted := map[string]bool{"TestMain": true, "init": true}
	for _, name := range tests {
		wanted[Top(name)] = true
	}
	taken := map[ast.Decl]bool{}
	for grown := true; grown; {
		grown = false
		for _, d := range decls {
			owner, _, _ := strings.Cut(d.Name, ".") // a method comes with its type
			if d.Kind != token.IMPORT && owner != "_" && !taken[d.Top] && wanted[owner] {
				taken[d.Top] = true
				grown = true
				maps.Copy(wanted, syntax.Mentions(d.Top))
			}
		}
	}
	sources := map[string][]byte{}
	for _, file := range files {
		kept := slices.DeleteFunc(slices.Clone(file.File.Decls), func(d ast.Decl) bool { return !taken[d] })
		if len(kept) > 0 {
			sources[file.Path] = reduced(file, kept)
		}
	}
	return sources
}

// reduced returns a file with only some of its declarations, and the imports that those use.
func reduced(file *syntax.File, decls []ast.Decl) []byte {
	head := file.Between(file.FileStart, file.Name.End()) + "\n\n"
	var body strings.Builder
	for _, d := range decls {
		body.WriteString("\n" + file.Text(d) + "\n")
	}
	// This parse resolves names, so that a variable does not pass for the import that it shadows.
	parsed, _ := parser.ParseFile(token.NewFileSet(), "", head+body.String(), 0)
	free := map[string]bool{"_": true, ".": true}
	for _, id := range parsed.Unresolved { // it errs only on literals' keys
		free[id.Name] = true
	}
	for _, spec := range file.Imports {
		if free[ImportName(spec)] {
			head += "import " + file.Text(spec) + "\n"
		}
	}
	return []byte(head + body.String())
}

var (
	versionSuffix = regexp.MustCompile(`/v\d+$`)
	packageName   = regexp.MustCompile(`^(?:go-)?(\w*)`)
)

// ImportName returns the name that an import declares, or is likely to.
func ImportName(spec *ast.ImportSpec) string {
	if spec.Name != nil {
		return spec.Name.Name
	}
	importPath, _ := strconv.Unquote(spec.Path.Value)
	return packageName.FindStringSubmatch(path.Base(versionSuffix.ReplaceAllString(importPath, "")))[1]
}
