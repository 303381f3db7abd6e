package project

import (
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "add new names to docs/api.txt")

const apiFile = root + "/docs/api.txt"

// TestTheAPIOnlyGrows holds the code to docs/api.txt. -update adds lines to it, and never removes one.
func TestTheAPIOnlyGrows(t *testing.T) {
	data, err := os.ReadFile(apiFile)
	require.NoError(t, err)
	promised, current := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' }), api(t)
	if *update {
		promised = slices.Compact(slices.Sorted(slices.Values(append(promised, current...))))
		require.NoError(t, os.WriteFile(apiFile, []byte(strings.Join(promised, "\n")+"\n"), 0o666))
	}
	assert.Empty(t, without(promised, current), "removed or changed, which breaks users")
	assert.Empty(t, without(current, promised), "new: to promise it for good, run go test ./internal/dev/project -update")
}

func without(lines, others []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
}

// api lists each exported name, field and method, one a line.
func api(t *testing.T) (lines []string) {
	all := packages(t)
	imports := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(all[path].Export) })
	for path := range all {
		name, ok := public(path)
		if !ok {
			continue
		}
		p, err := imports.Import(path)
		require.NoError(t, err)
		for _, id := range p.Scope().Names() {
			if obj := p.Scope().Lookup(id); obj.Exported() {
				for _, line := range describe(obj) {
					lines = append(lines, name+": "+line)
				}
			}
		}
	}
	return lines
}

func describe(obj types.Object) []string {
	switch obj := obj.(type) {
	case *types.Const:
		return []string{fmt.Sprintf("const %s %s = %s", obj.Name(), spell(obj.Type()), obj.Val().ExactString())}
	case *types.Func:
		return []string{"func " + obj.Name() + strings.TrimPrefix(spell(obj.Type()), "func")}
	case *types.TypeName:
		return describeType(obj)
	}
	return []string{fmt.Sprintf("var %s %s", obj.Name(), spell(obj.Type()))}
}

func describeType(obj *types.TypeName) (lines []string) {
	if obj.IsAlias() {
		return []string{fmt.Sprintf("type %s = %s", obj.Name(), spell(types.Unalias(obj.Type())))}
	}
	if s, ok := obj.Type().Underlying().(*types.Struct); ok {
		lines = append(lines, "type "+obj.Name()+" struct")
		if types.Comparable(obj.Type()) {
			lines = append(lines, "type "+obj.Name()+" is comparable")
		}
		for i := range s.NumFields() {
			if f := s.Field(i); f.Exported() {
				key, _, _ := strings.Cut(reflect.StructTag(s.Tag(i)).Get("json"), ",")
				lines = append(lines, strings.TrimSuffix(fmt.Sprintf("field %s.%s %s json:%s", obj.Name(), f.Name(), spell(f.Type()), key), " json:"))
			}
		}
	} else {
		// An interface is one line, so that adding a method is a change too.
		lines = append(lines, "type "+obj.Name()+" "+spell(obj.Type().Underlying()))
	}
	if named, ok := obj.Type().(*types.Named); ok {
		for m := range named.Methods() {
			if m.Exported() {
				lines = append(lines, fmt.Sprintf("method (%s) %s%s", spell(m.Signature().Recv().Type()), m.Name(), strings.TrimPrefix(spell(m.Type()), "func")))
			}
		}
	}
	return lines
}

// spell writes a type, and a signature without its parameters' names, which are free to change.
func spell(t types.Type) string {
	if sig, ok := t.(*types.Signature); ok && sig.TypeParams().Len() == 0 {
		t = types.NewSignatureType(nil, nil, nil, unnamed(sig.Params()), unnamed(sig.Results()), sig.Variadic())
	}
	return types.TypeString(t, (*types.Package).Name)
}

func unnamed(tuple *types.Tuple) *types.Tuple {
	var vars []*types.Var
	for v := range tuple.Variables() {
		vars = append(vars, types.NewParam(token.NoPos, nil, "", v.Type()))
	}
	return types.NewTuple(vars...)
}
