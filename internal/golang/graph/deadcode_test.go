package graph_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/golang/graph"
	"github.com/crossexam/crossexam/internal/golang/toolchain"
	"github.com/crossexam/crossexam/internal/run/proc"
)

// TestAgainstDeadcode holds the graph against golang.org/x/tools/cmd/deadcode.
// CROSSEXAM_DEADCODE names that program, and CROSSEXAM_MODULE a module with a
// command. With -v it lists the functions that only the graph does not call.
func TestAgainstDeadcode(t *testing.T) {
	deadcode, module := os.Getenv("CROSSEXAM_DEADCODE"), os.Getenv("CROSSEXAM_MODULE")
	if deadcode == "" || module == "" {
		t.Skip("set CROSSEXAM_DEADCODE and CROSSEXAM_MODULE")
	}
	cmd := exec.CommandContext(t.Context(), deadcode, "-json", "-generated", "./...")
	cmd.Dir = module
	out, err := cmd.Output()
	require.NoError(t, err)
	var packages []struct {
		Funcs []struct {
			Position struct {
				File string
				Line int
			}
		}
	}
	require.NoError(t, json.Unmarshal(out, &packages))
	dead := map[string]bool{}
	for _, pkg := range packages {
		for _, f := range pkg.Funcs {
			dead[fmt.Sprintf("%s:%d", filepath.ToSlash(f.Position.File), f.Position.Line)] = true
		}
	}

	prog, err := graph.Load(t.Context(), module, graph.Options{Go: toolchain.Go{Exec: proc.Run}})
	require.NoError(t, err)
	reach := prog.FromCommands()
	require.NoError(t, reach.Err())
	counts := map[string]int{}
	for _, f := range prog.Funcs() {
		place, answer := fmt.Sprintf("%s:%d", f.File, f.Line), reach.Of(f)
		counts[fmt.Sprintf("dead=%t/%s", dead[place], answer)]++
		if dead[place] {
			assert.NotEqual(t, graph.Called, answer, "%s: %s", place, reach.Path(f))
		} else if answer != graph.Called {
			t.Logf("%s %s %s %s", answer, place, f, reach.Path(f))
		}
		delete(dead, place)
	}
	assert.Empty(t, dead, "dead functions that the graph does not know")
	t.Log(counts)
}
