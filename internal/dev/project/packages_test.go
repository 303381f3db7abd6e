package project

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	root   = "../../.."
	module = "github.com/crossexam/crossexam/"
)

type pkg struct {
	ImportPath, Export string
	Imports, Deps      []string
	Module             *struct{ Path string }
}

var listing = sync.OnceValues(exec.Command("go", "list", "-C", root, "-deps", "-export", "-json=ImportPath,Export,Imports,Deps,Module", "./...").Output)

// packages returns the module's packages and all that they import, by import path.
func packages(t *testing.T) map[string]pkg {
	out, err := listing()
	require.NoError(t, err)
	all := map[string]pkg{}
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var p pkg
		require.NoError(t, decoder.Decode(&p))
		all[p.ImportPath] = p
	}
	return all
}

// public returns a package's name within the module, if users can import it.
func public(path string) (string, bool) {
	name, ours := strings.CutPrefix(path, module)
	return name, ours && !strings.Contains(name, "internal/") && !strings.HasPrefix(name, "examples/")
}

// rows are the public packages. One may import only from the rows above its own.
var rows = [][]string{
	{"quorum"},
	{"contract"},
	{"contract/probe"},
	{"panel"},
	{"providers", "providers/witness"},
	{"providers/openai", "providers/anthropic", "providers/gemini", "providers/command", "providers/gotool", "providers/lint", "providers/fake", "providers/modeltest"},
	{"verify"},
	{"verify/history"},
	{"render", "verify/wasm"},
	{"verify/audit"},
	{"verify/loop"},
	{"verify/config", "verify/verifytest"},
	{"verify/hook"},
	{"verify/setup"},
	{"verify/eval"},
}

func row(name string) int {
	return slices.IndexFunc(rows, func(names []string) bool { return slices.Contains(names, name) })
}

func TestImportsRunOneWay(t *testing.T) {
	for path, p := range packages(t) {
		name, ok := public(path)
		if !ok {
			continue
		}
		require.GreaterOrEqual(t, row(name), 0, "give %s a row", name)
		for _, dep := range p.Deps {
			if imported, ok := public(dep); ok {
				assert.Less(t, row(imported), row(name), "%s depends on %s", name, imported)
				assert.False(t, name == "verify" && strings.HasPrefix(imported, "providers"), "verify depends on %s", imported)
			}
			assert.False(t, name == "quorum" && strings.Contains(strings.Split(dep, "/")[0], "."), "quorum depends on %s", dep)
		}
	}
}

func TestExamplesUseThePublicAPIAlone(t *testing.T) {
	for path, p := range packages(t) {
		for _, imported := range p.Imports {
			assert.False(t, strings.HasPrefix(path, module+"examples/") && strings.HasPrefix(imported, module+"internal/"), "%s imports %s", path, imported)
		}
	}
}

func TestAReviewLinksFewModules(t *testing.T) {
	all, modules := packages(t), map[string]bool{}
	for _, name := range []string{"verify", "render", "providers/gotool", "providers/fake"} {
		for _, dep := range all[module+name].Deps {
			if m := all[dep].Module; m != nil {
				modules[m.Path] = true
			}
		}
	}
	assert.NotEmpty(t, modules)
	assert.NotContains(t, modules, "github.com/tetratelabs/wazero")
	assert.LessOrEqual(t, len(modules), 11, "ten, and this one: %v", modules)
}
