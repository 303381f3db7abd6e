package toolchain

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
)

// A Package is what go list says of a package. Files are named from Dir.
type Package struct {
	ImportPath, Name, Dir, ForTest, Export string
	DepOnly, Standard                      bool
	Error                                  *struct{ Err string }

	Imports, TestImports, XTestImports []string
	ImportMap                          map[string]string

	GoFiles, CgoFiles, InvalidGoFiles, IgnoredGoFiles, TestGoFiles, XTestGoFiles []string
	CFiles, CXXFiles, MFiles, HFiles, FFiles, SFiles, SwigFiles, SysoFiles       []string
	EmbedPatterns, EmbedFiles, TestEmbedFiles, XTestEmbedFiles                   []string
}

// Code returns the Go files that are built into the package.
func (p *Package) Code() []string { return slices.Concat(p.GoFiles, p.CgoFiles) }

// Sources returns every file that is built into the package, embedded ones too.
func (p *Package) Sources() []string {
	return slices.Concat(p.Code(), p.CFiles, p.CXXFiles, p.MFiles, p.HFiles, p.FFiles, p.SFiles,
		p.SwigFiles, p.SysoFiles, p.EmbedFiles)
}

// TestFiles returns the test files that are built, inside the package and outside.
func (p *Package) TestFiles() []string { return slices.Concat(p.TestGoFiles, p.XTestGoFiles) }

// A ListMode says how much [Go.List] finds out.
type ListMode []string

// The modes of listing.
var (
	Named     = ListMode{"-find"}          // the packages alone, with no imports
	Exported  = ListMode{"-export"}        // with their export data, which compiles them
	WithDeps  = ListMode{"-deps"}          // with all that they import
	WithTests = ListMode{"-deps", "-test"} // with all that they and their tests import
)

// List describes the packages that match patterns. A package that is broken has
// an Error; a module that is gives a [*Refusal]. It never edits go.mod.
func (g Go) List(ctx context.Context, mode ListMode, patterns ...string) ([]*Package, error) {
	args := append([]string{"list", "-e", "-buildvcs=false", listedFields()}, mode...)
	if strings.Contains(os.Getenv("GOFLAGS"), "-mod=mod") {
		args = append(args, "-mod=readonly")
	}
	// The command is short-lived, and would collect garbage for a fifth of its time.
	result, err := g.With("GOGC=400").build(ctx, args, append([]string{"--"}, patterns...)...)
	if err := refusal(result, err); err != nil {
		return nil, err
	}
	var all []*Package
	for decoder := json.NewDecoder(bytes.NewReader(result.Stdout)); decoder.More(); {
		p := new(Package)
		if err := decoder.Decode(p); err != nil {
			return nil, fmt.Errorf("reading the output of go list: %w", err)
		}
		all = append(all, p)
	}
	return all, nil
}

// listedFields asks for the fields of Package alone, as others are slow to compute.
func listedFields() string {
	var names []string
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Package]()) {
		names = append(names, field.Name)
	}
	return "-json=" + strings.Join(names, ",")
}
