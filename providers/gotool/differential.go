package gotool

import (
	"cmp"
	"context"
	"go/build"
	"path"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/crossexam/crossexam/internal/golang/differ"
	"github.com/crossexam/crossexam/internal/golang/edit"
	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/witness"
)

// The default budget of the differential witness.
const (
	defaultInputs     = 12_000
	defaultSearchTime = 30 * time.Second
)

// The differential witness vouches for no file: it cannot tell right from
// wrong, only new from old. Nor is it absent for what it could not do.
func examineDifferential(ctx context.Context, r *review) error {
	if r.Preserves {
		r.reportUncomparable(ctx)
	}
	if !slices.ContainsFunc(r.editedFiles(), func(f edit.File) bool { return syntax.IsCode(f.New) }) {
		return nil
	}
	if r.opts.Inputs < 0 {
		r.couldNotCompare("the budget for generated input is none")
		return nil
	}
	isolation := cmp.Or[witness.Isolation](r.opts.Isolation, witness.Bubblewrap{})
	if err := panel.Ready(ctx, isolation); err != nil {
		r.couldNotCompare("generated calls run only in a sandbox: " + err.Error())
		return nil
	}
	result, err := r.compareSides(ctx, isolation)
	if err != nil {
		r.couldNotCompare(err.Error())
		return nil
	}
	r.reportComparison(ctx, result)
	return nil
}

// compareSides compares each changed module, and joins the results.
func (r *review) compareSides(ctx context.Context, isolation witness.Isolation) (*differ.Result, error) {
	head, modules, err := r.openHead(ctx)
	if err != nil {
		return nil, err
	}
	funcs, err := r.changedFunctions(ctx, head, modules)
	if err != nil {
		return nil, err
	}
	base, err := r.openBase(ctx)
	if err != nil {
		return nil, err
	}
	target := scope.Target{Tags: strings.Join(r.flags.Tags, ",")}
	target.GOOS, target.GOARCH = isolation.Platform()
	target.Cgo = target.GOOS == runtime.GOOS && target.GOARCH == runtime.GOARCH && build.Default.CgoEnabled
	job := differ.Job{
		Base: base, Head: head, Target: target, Files: r.editedFiles(),
		Programs: cmp.Or(r.opts.Inputs, defaultInputs), Time: cmp.Or(r.opts.SearchTime, defaultSearchTime),
		Load: func(ctx context.Context, path string) (differ.Binary, error) {
			program, err := isolation.Load(ctx, path)
			return limited{program}, err
		},
	}
	all := &differ.Result{}
	for _, job.Module = range modules {
		job.Funcs = slice.Filter(funcs, func(f *edit.Function) bool {
			return job.Module.Package(path.Dir(f.File.Path)) != nil
		})
		result, err := differ.Run(ctx, job)
		if err != nil {
			return nil, err
		}
		all.Add(result)
	}
	return all, nil
}

// limited runs a program within the witness's limits. Two run at a time.
type limited struct{ witness.Program }

func (p limited) Run(ctx context.Context, args []string, stdin []byte) (stdout, stderr []byte, code int, err error) {
	out, err := p.Program.Run(ctx, witness.Execution{Args: args, Stdin: stdin, Memory: 512 << 20, MaxOutput: 32 << 20})
	return out.Stdout, out.Stderr, out.ExitCode, err
}
