package scope

import (
	"cmp"
	"context"
	"go/build"
	"io"
	"io/fs"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/golang/toolchain"
)

// A Target is a platform and a set of tags. The zero value is the ordinary
// build, which the tests use.
type Target struct {
	GOOS, GOARCH string
	Tags         string // comma-separated, the user's included
	Cgo          bool
}

// Host returns the ordinary build under the user's flags, spelt out.
func Host(user toolchain.TestFlags) Target {
	tags := slices.Clone(user.Tags)
	if user.Race {
		tags = append(tags, "race")
	}
	return Target{build.Default.GOOS, build.Default.GOARCH, strings.Join(tags, ","), build.Default.CgoEnabled}
}

// Ordinary reports whether b is the zero Target.
func (b Target) Ordinary() bool { return b == Target{} }

// Foreign reports whether b is for another platform than this machine's.
func (b Target) Foreign() bool {
	return !b.Ordinary() && (b.GOOS != runtime.GOOS || b.GOARCH != runtime.GOARCH)
}

// Env returns the settings that choose b's platform.
func (b Target) Env() []string {
	switch {
	case b.Ordinary():
		return nil
	case b.Cgo:
		return []string{"GOOS=" + b.GOOS, "GOARCH=" + b.GOARCH}
	}
	return []string{"GOOS=" + b.GOOS, "GOARCH=" + b.GOARCH, "CGO_ENABLED=0"}
}

// Go returns the go command, set to build for b.
func (b Target) Go(g toolchain.Go) toolchain.Go {
	if b.Ordinary() {
		return g
	}
	// The sanitizers need cgo, and set tags of their own.
	g.Flags = slices.DeleteFunc(slices.Clone(g.Flags), func(flag string) bool {
		return slices.Contains([]string{"-race=true", "-msan=true", "-asan=true"}, flag)
	})
	g.Flags = append(g.Flags, "-tags="+b.Tags)
	return g.With(b.Env()...)
}

// String returns the target as "linux/amd64" or "linux/amd64 -tags=e2e".
func (b Target) String() string {
	name := cmp.Or(b.GOOS, runtime.GOOS) + "/" + cmp.Or(b.GOARCH, runtime.GOARCH)
	if b.Tags != "" {
		name += " -tags=" + b.Tags
	}
	return name
}

// Takes reports whether the build includes a file. b must be spelt out.
func (b Target) Takes(tree fs.FS, name string) bool {
	c := build.Default
	c.GOOS, c.GOARCH = b.GOOS, b.GOARCH
	c.CgoEnabled = b.Cgo
	c.BuildTags = strings.Split(b.Tags, ",")
	c.JoinPath = path.Join
	c.OpenFile = func(name string) (io.ReadCloser, error) { return tree.Open(name) }
	if b.Foreign() {
		c.ToolTags = nil
	}
	match, _ := c.MatchFile(path.Split(name))
	return match && (b.Cgo || !slices.Contains(syntax.Read(tree, name).ImportPaths(), "C"))
}

var setByToolchain = regexp.MustCompile(`^(go1\.\d+|unix|cgo|gc|gccgo|goexperiment\..*)$`)

// TargetFor searches the platforms for a build that includes a file, and keeps the user's tags where it can.
func TargetFor(tree fs.FS, name string, platforms, userTags []string) (Target, bool) {
	free := slices.DeleteFunc(syntax.Read(tree, name).Tags(), func(tag string) bool {
		namesIt := func(platform string) bool { return slices.Contains(strings.Split(platform, "/"), tag) }
		return setByToolchain.MatchString(tag) || slices.ContainsFunc(platforms, namesIt)
	})
	const maxTags = 6
	free = free[:min(len(free), maxTags)]
	kept := slices.DeleteFunc(slices.Clone(userTags), func(tag string) bool { return slices.Contains(free, tag) })
	for _, platform := range platforms {
		for subset := range 1 << len(free) {
			tags := slices.Clone(kept)
			for i, tag := range free {
				if subset&(1<<i) != 0 {
					tags = append(tags, tag)
				}
			}
			b := Target{Tags: strings.Join(tags, ",")}
			b.GOOS, b.GOARCH, _ = strings.Cut(platform, "/")
			for _, b.Cgo = range []bool{!b.Foreign() && build.Default.CgoEnabled, false} {
				if b.Takes(tree, name) {
					return b, true
				}
			}
		}
	}
	return Target{}, false
}

// Platforms lists the toolchain's platforms: this one, the common ones, and the rest.
func (t *Tree) Platforms(ctx context.Context, m *Module) ([]string, error) {
	return Once(ctx, t, "platforms", func() ([]string, error) {
		all, err := t.Go(m).Platforms(ctx)
		usual := strings.Fields(Target{}.String() + " linux/amd64 darwin/arm64 windows/amd64 linux/arm64 freebsd/amd64")
		linux := slices.DeleteFunc(slices.Clone(all), func(p string) bool { return !strings.HasPrefix(p, "linux/") })
		return slices.Concat(usual, linux, all), err
	})
}
