package repro

import (
	"go/build"
	"io"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/internal/golang/toolchain"
)

func notInWASI(why string) Result { return unsure("the wasm sandbox cannot judge it: %s", why) }

// forWASI returns a go command that builds for wasip1. It runs nothing but the installed
// toolchain. The time zones are built in, since there are no system files to read.
func forWASI(g toolchain.Go) toolchain.Go {
	g.Flags = append(slices.Clip(g.Flags), "-tags=timetzdata")
	return g.With("GOOS=wasip1", "GOARCH=wasm", "CGO_ENABLED=0", "GOTOOLCHAIN=local", "GOFLAGS=-buildvcs=false")
}

// wasiRefusal matches the errors of Go's own packages for what wasip1 lacks.
var wasiRefusal = regexp.MustCompile(
	`(?i)not (implemented|supported) on wasip1|executable file not found|Function not implemented|: Not supported`)

// needsSystem are the packages that build for wasip1, or are left out, and do not work there.
var needsSystem = []string{"C", "os/exec", "os/signal", "os/user", "plugin", "syscall", "golang.org/x/sys/unix"}

// wasiObstacle says why the test could fail or pass for the platform's sake, or returns "".
func (t testCopy) wasiObstacle() string {
	if !t.WASI {
		return ""
	}
	platform := build.Default
	platform.GOOS, platform.GOARCH = "wasip1", "wasm"
	platform.CgoEnabled = false
	platform.JoinPath = path.Join
	platform.OpenFile = func(name string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader(t.read(name))), nil
	}
	for _, name := range append([]string{t.Path}, t.Accused...) {
		if !syntax.IsGo(name) {
			continue
		}
		if built, err := platform.MatchFile(path.Split(name)); err == nil && !built {
			return name + " is not built for wasip1"
		}
		for _, imported := range syntax.Read(t.root.FS(), name).ImportPaths() {
			if slices.Contains(needsSystem, imported) {
				return name + " imports " + imported
			}
		}
	}
	return ""
}

// inside returns the place of a path in the tree, as the test knows it.
func (t testCopy) inside(name string) string {
	name = t.abs(name)
	if t.WASI {
		return filepath.ToSlash(name[len(filepath.VolumeName(name)):])
	}
	return name
}
