package gotool

import (
	"context"
	"fmt"
	gobuild "go/build"
	"go/build/constraint"
	"io"
	"io/fs"
	"path"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/scope"
)

// A build is a platform and a set of tags. The zero value is the ordinary
// build, which the tests use.
type build struct {
	goos, goarch string
	tags         string // comma-separated, the user's included
	cgo          bool
	alone        bool // of one file, which every package ignores
}

func (b build) ordinary() bool { return b == build{} }
func (b build) foreign() bool {
	return b.goos != "" && (b.goos != runtime.GOOS || b.goarch != runtime.GOARCH)
}

func (b build) env() []string {
	switch {
	case b.goos == "":
		return nil
	case b.cgo:
		return []string{"GOOS=" + b.goos, "GOARCH=" + b.goarch}
	}
	return []string{"GOOS=" + b.goos, "GOARCH=" + b.goarch, "CGO_ENABLED=0"}
}

func (b build) flags(user flags) []string {
	if b.goos == "" {
		return user.build
	}
	// The sanitizers need cgo, and set tags of their own.
	list := slices.DeleteFunc(slices.Clone(user.build), func(flag string) bool {
		return slices.Contains([]string{"-race=true", "-msan=true", "-asan=true"}, flag)
	})
	return append(list, "-tags="+b.tags)
}

func (b build) command() string {
	words := append(b.env(), "go vet")
	if b.tags != "" {
		words = append(words, "-tags="+b.tags)
	}
	return strings.Join(words, " ")
}

func (b build) String() string {
	switch {
	case b.alone:
		return "by itself"
	case b.tags != "":
		return fmt.Sprintf("for %s/%s with -tags=%s", b.goos, b.goarch, b.tags)
	}
	return fmt.Sprintf("for %s/%s", b.goos, b.goarch)
}

// takes reports whether the build includes a file.
func (b build) takes(tree fs.FS, name string) bool {
	c := gobuild.Default
	c.GOOS, c.GOARCH, c.CgoEnabled, c.BuildTags = b.goos, b.goarch, b.cgo, strings.Split(b.tags, ",")
	c.JoinPath, c.OpenFile = path.Join, func(name string) (io.ReadCloser, error) { return tree.Open(name) }
	if b.foreign() {
		c.ToolTags = nil
	}
	match, _ := c.MatchFile(path.Split(name))
	return match && (b.cgo || !slices.ContainsFunc(parse(tree, name).declaredImports(), func(p string) bool { return p == "C" }))
}

func (f *sourceFile) declaredImports() (paths []string) {
	for _, spec := range f.Imports {
		unquoted, _ := strconv.Unquote(spec.Path.Value)
		paths = append(paths, unquoted)
	}
	return paths
}

// otherBuilds plans a vetting for the changed Go files of m that the ordinary
// build leaves out, one for each directory and build.
func (q *inquiry) otherBuilds(ctx context.Context, head *scope.Tree, m *scope.Module) (planned []*vetting, err error) {
	var platforms []string
	for _, f := range q.Files {
		dir := path.Dir(f.Path)
		owner, _ := scope.ModuleDir(q.Head, dir)
		p := m.Package(dir)
		if !isGo(f.Path) || f.Deleted || f.Exempt != "" || owner != m.Dir || m.Broken != "" ||
			strings.HasPrefix(m.Pattern(dir), "./vendor/") || p != nil && slices.Contains(p.Own, f.Path) {
			continue
		}
		if i := slices.IndexFunc(planned, func(v *vetting) bool { return v.targets[0] == dir && v.build.takes(q.Head, f.Path) }); i >= 0 {
			planned[i].files = append(planned[i].files, f.Path)
			continue
		}
		if platforms == nil {
			if platforms, err = knownPlatforms(ctx, head, m); err != nil {
				return nil, err
			}
		}
		switch b, ok := q.buildFor(f.Path, platforms); {
		case !ok:
			q.Gap(f.Path, "no platform or build tag that can be checked here includes it")
		case slices.Contains(strings.Split(b.tags, ","), "ignore"), p != nil && !p.Command && parse(q.Head, f.Path).Name.Name == "main":
			b.alone, b.tags = true, strings.Join(q.flags.tags, ",") // the go command builds a named file whatever its tags
			planned = append(planned, &vetting{module: m, build: b, targets: []string{f.Path}, files: []string{f.Path}})
		default:
			planned = append(planned, &vetting{module: m, build: b, targets: []string{dir}, files: []string{f.Path}})
		}
	}
	return planned, nil
}

// knownPlatforms lists the toolchain's platforms: this one, the common ones, and the rest.
func knownPlatforms(ctx context.Context, t *scope.Tree, m *scope.Module) ([]string, error) {
	res, err := t.Go(ctx, m, nil, "tool", "dist", "list")
	if err != nil {
		return nil, fmt.Errorf("go tool dist list: %w", err)
	}
	all := strings.Fields(string(res.Stdout))
	usual := []string{runtime.GOOS + "/" + runtime.GOARCH, "linux/amd64", "darwin/arm64", "windows/amd64", "linux/arm64", "freebsd/amd64"}
	linux := slices.DeleteFunc(slices.Clone(all), func(p string) bool { return !strings.HasPrefix(p, "linux/") })
	return slices.Concat(usual, linux, all), nil
}

// buildFor searches for a build that includes a file.
func (q *inquiry) buildFor(name string, platforms []string) (build, bool) {
	const maxTags = 6
	free := slices.DeleteFunc(constraintTags(parse(q.Head, name)), func(tag string) bool {
		return setByToolchain.MatchString(tag) || slices.ContainsFunc(platforms, func(p string) bool { return slices.Contains(strings.Split(p, "/"), tag) })
	})
	free = free[:min(len(free), maxTags)]
	kept := slices.DeleteFunc(slices.Clone(q.flags.tags), func(tag string) bool { return slices.Contains(free, tag) })
	for _, platform := range platforms {
		for subset := range 1 << len(free) {
			tags := slices.Clone(kept)
			for i, tag := range free {
				if subset&(1<<i) != 0 {
					tags = append(tags, tag)
				}
			}
			b := build{tags: strings.Join(tags, ",")}
			b.goos, b.goarch, _ = strings.Cut(platform, "/")
			for _, b.cgo = range []bool{!b.foreign() && gobuild.Default.CgoEnabled, false} {
				if b.takes(q.Head, name) {
					return b, true
				}
			}
		}
	}
	return build{}, false
}

var setByToolchain = regexp.MustCompile(`^(go1\.\d+|unix|cgo|gc|gccgo|goexperiment\..*)$`)

// constraintTags returns the tags that a file's build constraints mention.
func constraintTags(f *sourceFile) (tags []string) {
	for _, group := range f.Comments {
		for _, c := range group.List {
			if expr, err := constraint.Parse(c.Text); err == nil && c.Pos() < f.Package {
				expr.Eval(func(tag string) bool {
					tags = append(tags, tag)
					return false
				})
			}
		}
	}
	slices.Sort(tags)
	return slices.Compact(tags)
}
