package probe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/internal/golang/graph"
	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/golang/toolchain"
	"github.com/crossexam/crossexam/internal/run/proc"
	"github.com/crossexam/crossexam/internal/run/workspace"
	"github.com/crossexam/crossexam/internal/value/slice"
)

// A prober is one run. It remembers whatever two criteria could share.
type prober struct {
	contract *contract.Contract
	opts     Options
	head     *tree // read and compiled, but never a child's working directory
	secrets  []*regexp.Regexp
	copies   []string // the paths of all private copies
	open     []*workspace.Dir

	base     memo[*tree]
	sources  memo[[]declaration]
	reaches  memo[*graph.Reach]
	drives   memo[*observations]
	goTests  memo[*testRun]
	commands memo[*shellRun]
}

func newProber(ctx context.Context, c *contract.Contract, dir string, opts *Options) (*prober, error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, errors.Join(fmt.Errorf("cannot probe %q: it is not a directory", dir), err)
	}
	p := &prober{contract: c, opts: withDefaults(opts)}
	for _, pattern := range c.Invariants.NoSecretPatterns {
		if pattern != wellKnown {
			p.secrets = append(p.secrets, regexp.MustCompile(pattern)) // Validate compiled it
		}
	}
	p.opts.Head = cmp.Or(p.opts.Head, os.DirFS(dir))
	probed, err := fs.Sub(p.opts.Head, path.Clean(p.opts.HeadDir))
	if err != nil {
		return nil, err
	}
	if p.head, err = p.keep(ctx, probed); err != nil {
		return nil, errors.Join(err, p.close())
	}
	return p, nil
}

func (p *prober) checkout(ctx context.Context, files fs.FS) (*workspace.Dir, error) {
	dir, err := workspace.Checkout(ctx, files, "probe")
	if err == nil && !slices.Contains(p.copies, dir.Path) {
		p.copies = append(p.copies, dir.Path)
	}
	return dir, err
}

// keep makes a private copy that lasts as long as the probe.
func (p *prober) keep(ctx context.Context, files fs.FS) (*tree, error) {
	dir, err := p.checkout(ctx, files)
	if err != nil {
		return nil, err
	}
	p.open = append(p.open, dir)
	scratch, err := workspace.New("probe-scratch")
	if err != nil {
		return nil, err
	}
	p.open = append(p.open, scratch)
	return &tree{FS: os.DirFS(dir.Path), dir: dir.Path, scratch: scratch.Path, opts: &p.opts}, nil
}

// inCopy calls f, under the time limit, with a fresh copy of the head: what one
// command or test writes must not decide another.
func (p *prober) inCopy(ctx context.Context, f func(ctx context.Context, dir string) error) error {
	files := p.head.FS
	if path.Clean(p.opts.HeadDir) != "." {
		files = p.opts.Head // a checkout is of the whole tree
	}
	dir, err := p.checkout(ctx, files)
	if err != nil {
		return err
	}
	defer dir.Close()
	if repository, ok := p.opts.Head.(workspace.Furnisher); ok {
		if _, err := repository.Furnish(ctx, dir.Path); err != nil {
			return err
		}
	}
	probed := filepath.Join(dir.Path, p.opts.HeadDir)
	if !slices.Contains(p.copies, probed) {
		p.copies = slices.Insert(p.copies, 0, probed) // before the path that it begins with
	}
	ctx, cancel := limit(ctx, p.opts.Timeout)
	defer cancel()
	return f(ctx, probed)
}

func (p *prober) close() error {
	return errors.Join(slice.Map(p.open, (*workspace.Dir).Close)...)
}

// A memo does each piece of work once. The zero value is ready.
type memo[T any] map[string]outcome[T]

type outcome[T any] struct {
	value T
	err   error
}

func (m *memo[T]) do(key string, work func() (T, error)) (T, error) {
	o, done := (*m)[key]
	if !done {
		o.value, o.err = work()
		if *m == nil {
			*m = memo[T]{}
		}
		(*m)[key] = o
	}
	return o.value, o.err
}

// A tree is a directory of source. Paths in it are slash-separated and relative.
type tree struct {
	fs.FS
	dir      string
	scratch  string // for the temporary files of the go command
	opts     *Options
	programs memo[*graph.Program]
}

func clean(name string) string { return path.Clean(strings.ReplaceAll(name, `\`, "/")) }

func (t *tree) has(name string) bool { return scope.Exists(t.FS, name) }

// modules returns the directories at or below dir that hold a go.mod.
func (t *tree) modules(dir string) []string { return scope.ModuleDirs(t.FS, dir) }

// program loads the Go module that holds the file or directory name.
func (t *tree) program(ctx context.Context, name string) (*graph.Program, error) {
	module, ok := scope.ModuleDir(t.FS, name)
	if !ok {
		return nil, fmt.Errorf("%s is in no Go module; probe the directory that holds go.mod, or use a command", name)
	}
	return t.programs.do(module, func() (*graph.Program, error) {
		ctx, cancel := limit(ctx, t.opts.Timeout)
		defer cancel()
		return graph.Load(ctx, t.dir, graph.Options{Go: t.goIn(t.dir, module)})
	})
}

// goIn returns the go command for a module below root.
func (t *tree) goIn(root, module string) toolchain.Go {
	dir := filepath.Join(root, filepath.FromSlash(module))
	return toolchain.Go{Exec: proc.Run, Dir: dir, Flags: t.opts.BuildFlags, Env: t.opts.Env, Scratch: t.scratch}
}

// builds returns the compiler's reasons why pkg, or what it imports, does not build.
func builds(pkg *graph.Package) error {
	for _, dep := range slices.Backward(pkg.Closure()) {
		if dep.Err != nil {
			return defectf("%s does not build:\n%w", dep.Path, dep.Err)
		}
	}
	return nil
}
