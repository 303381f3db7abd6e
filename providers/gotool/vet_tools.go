package gotool

import (
	"go/token"
	"regexp"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/golang/syntax"
)

var importsCommand = regexp.MustCompile(`(?m)^(go: downloading .*|.* is a program, not an importable package)$`)

// excuseToolList forgets the failure of files such as tools.go, which import commands only so that
// go.mod keeps them. No one builds these, and with no other error, each import was found.
func (r *vetResult) excuseToolList(t *scope.Tree, v *vetting) {
	if r.broken == nil || !v.isToolList(t) {
		return
	}
	if otherErrors := importsCommand.ReplaceAllString(r.broken.Output, ""); strings.TrimSpace(otherErrors) == "" {
		r.broken = nil
	}
}

// isToolList reports whether v's files have only imports, under a tag that is no real build's:
// it speaks of tools, or there is no code beside them.
func (v *vetting) isToolList(t *scope.Tree) bool {
	isCode := func(d syntax.Decl) bool { return d.Kind != token.IMPORT }
	hasCode := func(name string) bool { return slices.ContainsFunc(syntax.Read(t.FS, name).Decls(), isCode) }
	switch {
	case len(v.files) == 0, slices.ContainsFunc(v.files, hasCode):
		return false
	case v.alone, strings.Contains(v.target.Tags, "tool"):
		return true
	}
	return v.target.Tags != "" && !slices.ContainsFunc(syntax.FilesIn(t.FS, v.names[0], syntax.IsGo), hasCode)
}
