package gotool

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/crossexam/crossexam/internal/format/say"
	"github.com/crossexam/crossexam/internal/golang/edit"
	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/golang/toolchain"
	"github.com/crossexam/crossexam/providers/witness"
)

// A review is one call of one of the Go witnesses.
type review struct {
	*witness.Review
	opts    Options
	flags   toolchain.TestFlags
	changed []string            // the changed files, under their old names and their aliases too
	aliases map[string][]string // the names that symbolic links give them

	changedValues func() []syntax.Decl // the constants and variables that were edited
	indexes       map[string]syntax.Index
	accused       []*edit.Function // those that have a finding
}

func newReview(w *witness.Review, opts Options) (*review, error) {
	flags, err := opts.testFlags()
	r := &review{Review: w, opts: opts, flags: flags, indexes: map[string]syntax.Index{}}
	r.changedValues = sync.OnceValue(func() []syntax.Decl { return edit.Values(r.Base.FS, r.Head.FS, r.editedFiles()) })
	for _, f := range r.Files {
		r.changed = append(r.changed, f.Path)
		if f.OldPath != "" && f.OldPath != f.Path {
			r.changed = append(r.changed, f.OldPath)
		}
	}
	r.aliases = scope.Aliases(r.Head.FS, r.changed)
	for _, name := range r.changed {
		r.changed = append(r.changed, r.aliases[name]...)
	}
	return r, err
}

func (r *review) scopeOptions() scope.Options {
	return scope.Options{Changed: r.changed, Flags: r.flags.Build, Env: r.opts.Env, Sandbox: r.opts.Sandbox}
}

func (r *review) openBase(ctx context.Context) (*scope.Tree, error) {
	return scope.Open(ctx, "base", r.Base.FS, r.scopeOptions())
}

// openHead opens the head, and loads the modules that the change bears on.
func (r *review) openHead(ctx context.Context) (*scope.Tree, []*scope.Module, error) {
	head, err := scope.Open(ctx, "head", r.Head.FS, r.scopeOptions())
	if err != nil {
		return nil, nil, err
	}
	modules, err := head.Modules(ctx)
	return head, modules, err
}

// changedFunctions returns those of the modules' own code that the ordinary
// build includes. Every witness of a review gets the same ones.
func (r *review) changedFunctions(
	ctx context.Context, head *scope.Tree, modules []*scope.Module,
) ([]*edit.Function, error) {
	return scope.Once(ctx, head, "functions", func() ([]*edit.Function, error) {
		return slices.DeleteFunc(edit.Functions(r.Base.FS, r.Head.FS, r.editedFiles()), func(f *edit.Function) bool {
			p := scope.PackageIn(modules, path.Dir(f.File.Path))
			built := p != nil && f.File.Err == nil && slices.Contains(p.Own, f.File.Path)
			return !built || len(r.aliases[f.File.Path]) > 0 // an overlay does not follow links
		}), nil
	})
}

// editedFiles pairs the paths of the changed files that are not exempt from review.
func (r *review) editedFiles() (files []edit.File) {
	for _, f := range r.Files {
		if f.Deleted {
			files = append(files, edit.File{Old: f.Path})
		} else if f.Exempt == "" {
			files = append(files, edit.File{Old: f.OldPath, New: f.Path})
		}
	}
	return files
}

// baseDir returns where the package in dir was before the change.
func (r *review) baseDir(dir string) string {
	if hasGo(r.Base, dir) {
		return dir
	}
	for _, f := range r.Files {
		if syntax.IsGo(f.OldPath) && path.Dir(f.Path) == dir && !hasGo(r.Head, path.Dir(f.OldPath)) {
			return path.Dir(f.OldPath)
		}
	}
	return dir
}

// edited reports whether the change touched the package's own source.
func (r *review) edited(p *scope.Package) bool {
	return len(p.Own) > 0 || slices.ContainsFunc(r.changed, func(name string) bool {
		return scope.IsSource(name) && path.Dir(name) == p.Dir
	})
}

// vouchForDeleted lists the deleted source files of Go packages. Building what
// remains is all that can be done for them.
func (r *review) vouchForDeleted() {
	for _, f := range r.Files {
		_, inModule := scope.ModuleDir(r.Base.FS, path.Dir(f.Path))
		if f.Deleted && inModule && scope.IsSource(f.Path) && hasGo(r.Base, path.Dir(f.Path)) {
			r.Vouch(f.Path)
		}
	}
}

func hasGo(side *witness.Side, dir string) bool {
	return len(syntax.FilesIn(side.FS, dir, syntax.IsGo)) > 0
}

func hasCode(side *witness.Side, dir string) bool {
	return len(syntax.FilesIn(side.FS, dir, syntax.IsCode)) > 0
}

// commandLine words a command for a report.
func commandLine(m *scope.Module, command string, flags, patterns []string) string {
	text := strings.Join(slices.Concat([]string{command}, flags, say.First(patterns, 8)), " ")
	if m.Dir != "." {
		text += " in " + m.Dir
	}
	return text
}
