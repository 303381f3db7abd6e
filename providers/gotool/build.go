package gotool

import (
	"context"
	"fmt"
	"go/ast"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/panel"
)

// A breakage is a build that failed.
type breakage struct {
	what   string // the package or module at fault
	output string
	places []place // of the errors that lie in the tree
}

type place struct {
	file string
	line int
}

var errorAt = regexp.MustCompile(`(?m)^(?:vet: )?\s*((?:[A-Za-z]:)?[^:\n]+\.\w+):(\d+)(?::\d+)?:`)

func newBreakage(t *scope.Tree, m *scope.Module, what, output string) *breakage {
	b := &breakage{what: what, output: output}
	for _, match := range errorAt.FindAllStringSubmatch(output, -1) {
		if file, ok := t.Rel(m, match[1]); ok {
			line, _ := strconv.Atoi(match[2])
			b.places = append(b.places, place{file, line})
		}
	}
	return b
}

var machineFault = regexp.MustCompile(`(?m)dial tcp|module lookup disabled|\b(Get|reading) "?https?://|git ls-remote|` +
	`toolchain not available|requires go >= .*running go|C compiler ".*" not found|executable file not found|` +
	`requires cgo|no space left on device|signal: killed|resource temporarily unavailable`)

// blameless returns an error if the fault may be this machine's, not the change's.
func (b *breakage) blameless() error {
	if !machineFault.MatchString(b.output) {
		return nil
	}
	return fmt.Errorf("%s cannot be built here; check the toolchain, and run go mod download: %s", b.what, textenc.Clip(b.output, 1000))
}

// onBothSides is the error for a breakage that leaves nothing to examine.
func (b *breakage) onBothSides() error {
	return fmt.Errorf("%s builds neither before nor after the change: %s", b.what, textenc.Clip(b.output, 1000))
}

// lostMain reports whether the change may have taken a command's main function
// away. Only the linker minds that, and go test links a main of its own.
func (q *inquiry) lostMain(p *scope.Package) bool {
	return p.Command && slices.ContainsFunc(q.changed, func(name string) bool {
		return isCode(name) && path.Dir(name) == p.Dir && declaresMain(q.Base, name) && !declaresMain(q.Head, name)
	})
}

func declaresMain(tree fs.FS, name string) bool {
	return slices.ContainsFunc(parse(tree, name).Decls, func(decl ast.Decl) bool {
		fn, ok := decl.(*ast.FuncDecl)
		return ok && fn.Recv == nil && fn.Name.Name == "main"
	})
}

// link builds a command, and returns its breakage if it has one.
func (r runner) link(ctx context.Context, p *scope.Package) (*breakage, error) {
	res, err := r.Go(ctx, p.Module, nil, slices.Concat([]string{"build", "-o", os.DevNull}, r.flags.build, []string{p.Module.Pattern(p.Dir)})...)
	if err != nil || !strings.Contains(res.Tail(), "function main is undeclared") {
		return nil, err
	}
	return newBreakage(r.Tree, p.Module, p.Path, res.Tail()), nil
}

// finding points at the first error, or else at the fallback file.
func (b *breakage) finding(fallback string) panel.Finding {
	at := place{fallback, 1}
	if len(b.places) > 0 {
		at = b.places[0]
	}
	return panel.Finding{
		Rule: RuleBuildBroken, Severity: panel.Critical, Title: b.what + " does not build",
		File: at.file, Line: at.line, Evidence: b.output,
	}
}
