package toolchain

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/run/proc"
)

// Absent reports whether the package could not be found, as when its module is not downloaded.
func (p *Package) Absent() bool { return p.Error != nil && p.Dir == "" }

// Fetch downloads the modules that the packages and their tests import, and
// reports whether g lacked any. It takes only what go.mod requires and go.sum
// vouches for, by the user's own proxy settings. It works outside g's
// confinement, and builds nothing. A module that cannot be had is a [*Refusal].
func (g Go) Fetch(ctx context.Context, patterns ...string) (lacked bool, err error) {
	g.Flags = nil
	g = g.With("GOTOOLCHAIN=local", "GOFLAGS=-buildvcs=false"+cacheFlag())
	packages, err := g.With("GOPROXY=off", "GONOPROXY=none").List(ctx, WithTests, patterns...)
	if !errors.As(err, new(*Refusal)) && !slices.ContainsFunc(packages, (*Package).Absent) {
		return false, err
	}
	g.Exec = proc.Run
	packages, err = g.List(ctx, WithTests, patterns...)
	if i := slices.IndexFunc(packages, (*Package).Absent); i >= 0 {
		return true, &Refusal{packages[i].Error.Err}
	}
	return true, err
}

// cacheFlag returns the one flag of the user's that a download must keep, since it shapes their module cache.
func cacheFlag() string {
	if slices.Contains(strings.Fields(os.Getenv("GOFLAGS")), "-modcacherw") {
		return " -modcacherw"
	}
	return ""
}
