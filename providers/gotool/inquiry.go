package gotool

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/run/proc"
	"github.com/crossexam/crossexam/internal/run/sandbox"
	"github.com/crossexam/crossexam/internal/run/workspace"
	"github.com/crossexam/crossexam/internal/testimony"
	"github.com/crossexam/crossexam/panel"
)

// An inquiry is one call of one witness.
type inquiry struct {
	*testimony.Record
	witness
	flags   flags
	changed []string // the changed files, under their old names too
	onDisk  *workspace.Dir
}

func newInquiry(w witness, a panel.Assignment) (*inquiry, error) {
	record, err := testimony.New(a)
	if err != nil {
		return nil, err
	}
	q := &inquiry{Record: record, witness: w}
	for _, f := range q.Files {
		q.changed = append(q.changed, f.Path)
		if _, renamed := q.Renamed[f.OldPath]; renamed {
			q.changed = append(q.changed, f.OldPath)
		}
	}
	q.flags, err = parseFlags(w.opts.TestFlags)
	return q, err
}

// open lays a tree out on disk in place of the one before, so that both have
// one path and share the build cache.
func (q *inquiry) open(ctx context.Context, files fs.FS) (_ *scope.Tree, err error) {
	q.close()
	if q.onDisk, err = q.Checkout(ctx, files, q.name); err != nil {
		return nil, err
	}
	t := &scope.Tree{FS: files, Dir: q.onDisk.Path, Changed: q.changed, Flags: q.flags.build, Env: q.opts.Env, Exec: proc.Run}
	if q.opts.Sandbox {
		box, err := sandbox.Go(ctx, t.Dir, "witness")
		if err != nil {
			return nil, err
		}
		t.Exec = box.Run
	}
	return t, nil
}

// openHead opens the head, and loads the modules that the change bears on.
func (q *inquiry) openHead(ctx context.Context) (*scope.Tree, []*scope.Module, error) {
	head, err := q.open(ctx, q.Head)
	if err != nil {
		return nil, nil, err
	}
	modules, err := head.Modules(ctx)
	return head, modules, err
}

func (q *inquiry) close() {
	if q.onDisk != nil {
		_ = q.onDisk.Close() // the next checkout sweeps what is left
	}
}

// baseDir returns where the package in dir was before the change.
func (q *inquiry) baseDir(dir string) string {
	if !hasFile(q.Base, dir, isGo) {
		for _, f := range q.Files {
			if isGo(f.OldPath) && path.Dir(f.Path) == dir && !hasFile(q.Head, path.Dir(f.OldPath), isGo) {
				return path.Dir(f.OldPath)
			}
		}
	}
	return dir
}

// edited reports whether the change touched the package's own source.
func (q *inquiry) edited(p *scope.Package) bool {
	return len(p.Own) > 0 || slices.ContainsFunc(q.changed, func(name string) bool {
		return scope.IsSource(name) && path.Dir(name) == p.Dir
	})
}

// vouchForDeleted lists the deleted source files of Go packages. Building what
// remains is all that can be done for them.
func (q *inquiry) vouchForDeleted() {
	for _, f := range q.Files {
		if f.Deleted && scope.IsSource(f.Path) && hasFile(q.Base, path.Dir(f.Path), isGo) {
			if _, ok := scope.ModuleDir(q.Base, path.Dir(f.Path)); ok {
				q.Vouch(f.Path)
			}
		}
	}
}

func isGo(name string) bool   { return path.Ext(name) == ".go" }
func isCode(name string) bool { return isGo(name) && !scope.IsTest(name) }

// filesIn returns the paths of the files in dir that match.
func filesIn(tree fs.FS, dir string, match func(string) bool) (names []string) {
	entries, _ := fs.ReadDir(tree, dir)
	for _, e := range entries {
		if !e.IsDir() && match(e.Name()) {
			names = append(names, path.Join(dir, e.Name()))
		}
	}
	return names
}

func hasFile(tree fs.FS, dir string, match func(string) bool) bool {
	return len(filesIn(tree, dir, match)) > 0
}

func patterns(pkgs []*scope.Package) (list []string) {
	for _, p := range pkgs {
		list = append(list, p.Module.Pattern(p.Dir))
	}
	return list
}

// describe words a command for a report.
func describe(m *scope.Module, command string, flags, patterns []string) string {
	const most = 8
	if len(patterns) > most {
		patterns = append(patterns[:most:most], fmt.Sprintf("and %d more", len(patterns)-most))
	}
	text := strings.Join(slices.Concat([]string{command}, flags, patterns), " ")
	if m.Dir != "." {
		text += " in " + m.Dir
	}
	return text
}
