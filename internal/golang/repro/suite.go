package repro

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"

	"github.com/crossexam/crossexam/internal/golang/gotest"
	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/golang/toolchain"
)

// Passing runs the tests of the module that holds file, and names each package
// that builds, each that passes, and each test that passes. They run where the
// compiler does, so its cache must serve no other purpose.
func (r Runner) Passing(ctx context.Context, tree fs.FS, file string) (passing []string, err error) {
	dir, ok := scope.ModuleDir(tree, path.Dir(file))
	if !ok || file == "." || !fs.ValidPath(file) {
		return nil, errors.New(file + " is in no Go module")
	}
	t, release, err := r.checkout(ctx, tree)
	if err != nil {
		return nil, err
	}
	defer release()
	goCmd := toolchain.Go{Exec: t.build, Dir: t.abs(dir)}
	// An old test that hangs must cost its own package, and not the whole answer.
	flags := toolchain.TestFlags{Command: []string{"-timeout=" + (3 * r.Hang).String()}}
	report, err := goCmd.Test(ctx, toolchain.TestRun{Packages: []string{"./..."}, Flags: flags})
	if err != nil {
		return nil, err
	}
	for _, p := range report.Packages {
		if p.FailedBuild == "" {
			passing = append(passing, "the build of "+p.Path)
		}
		if p.Status == gotest.Pass {
			passing = append(passing, "the tests of "+p.Path)
		}
		for _, test := range p.Tests {
			if test.Status == gotest.Pass {
				passing = append(passing, p.Path+"."+test.Name)
			}
		}
	}
	if len(passing) == 0 {
		return nil, fmt.Errorf("no package builds: %s", gist(report.Stray))
	}
	return passing, nil
}
