package suite

import (
	"context"
	"errors"
	"go/ast"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/golang/toolchain"
	"github.com/crossexam/crossexam/internal/run/proc"
)

// An Emptier runs one package's tests with a changed function emptied, so that
// it returns zero values at once. One binary serves for every function.
type Emptier struct {
	runner   Runner
	pkg      *scope.Package
	args     []string
	patience time.Duration
}

// Emptier readies the tests of p, which passed in a run with r's counters.
func (r Runner) Emptier(ctx context.Context, p *scope.Package, counted *Result) (*Emptier, error) {
	binary := counted.binary
	if _, err := os.Stat(binary); err != nil {
		binary = filepath.Join(r.Tree.Scratch, "emptied.test.exe")
		goCmd := r.Tree.Go(p.Module)
		_, goCmd.Overlay = r.prepare([]*scope.Package{p})
		if err := goCmd.BuildTest(ctx, p.Module.Pattern(p.Dir), binary); err != nil {
			return nil, err
		}
	}
	args := slices.Concat([]string{binary, "-test.failfast", "-test.paniconexit0"}, r.Flags.Binary)
	// An emptied function often makes a test wait for ever.
	return &Emptier{runner: r, pkg: p, args: args, patience: 3*counted.Took + time.Second}, nil
}

// Noticed reports whether the tests fail, or hang, with fn emptied.
func (e *Emptier) Noticed(ctx context.Context, fn *ast.FuncDecl) (noticed bool, err error) {
	tree := e.runner.Tree
	err = tree.Run(ctx, e.pkg.Module, nil, func(goCmd toolchain.Go) error {
		patient, cancel := context.WithTimeout(ctx, e.patience)
		defer cancel()
		env := goCmd.With(e.runner.Counters.instrumenter.Emptying(fn)).Env
		result, err := goCmd.Exec(patient, proc.Cmd{Args: e.args, Dir: tree.Path(e.pkg.Dir), Env: env})
		noticed = err != nil || result.ExitCode != 0
		return nil
	})
	return noticed, errors.Join(err, context.Cause(ctx))
}
