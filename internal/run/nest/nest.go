// Package nest keeps a review from reviewing itself.
//
// A seat may run a user's tests, and a test may start a review. Every child
// is therefore told which directories are already under review. A review of
// one of those is refused; a test that reviews a fixture of its own still works.
package nest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Var is the environment variable that lists the directories under review.
const Var = "CROSSEXAM_INSIDE"

// maxDirs ends a recursion that moves to a new directory at every level.
const maxDirs = 8

// ErrNested reports a review or probe started from inside one.
var ErrNested = errors.New("already inside a review")

type key struct{}

// Enter returns a context whose children know that dir is under review.
func Enter(ctx context.Context, dir string) context.Context {
	dirs, dir := inside(ctx), resolve(dir)
	if slices.Contains(dirs, dir) {
		return ctx
	}
	return context.WithValue(ctx, key{}, append(slices.Clone(dirs), dir))
}

// Check returns an error that wraps [ErrNested] if dir is under review.
// What lies in a testdata directory is a fixture, and is not.
func Check(ctx context.Context, dir string) error {
	dirs, dir := inside(ctx), resolve(dir)
	within := func(outer string) bool {
		rel, err := filepath.Rel(outer, dir)
		isFixture := slices.Contains(strings.Split(filepath.ToSlash(rel), "/"), "testdata")
		return err == nil && filepath.IsLocal(rel) && !isFixture
	}
	if len(dirs) >= maxDirs || slices.ContainsFunc(dirs, within) {
		return fmt.Errorf("%w of %s: seats do not start reviews; run this one on its own", ErrNested, dir)
	}
	return nil
}

// Env returns the setting of [Var] for a child, as NAME=value.
func Env(ctx context.Context) string {
	return Var + "=" + strings.Join(inside(ctx), string(os.PathListSeparator))
}

func inside(ctx context.Context) []string {
	if dirs, ok := ctx.Value(key{}).([]string); ok {
		return dirs
	}
	return filepath.SplitList(os.Getenv(Var))
}

func resolve(dir string) string {
	if abs, err := filepath.Abs(dir); err == nil {
		dir = abs
	}
	if target, err := filepath.EvalSymlinks(dir); err == nil {
		dir = target
	}
	return dir
}
