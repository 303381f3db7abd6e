package suite_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/internal/golang/suite"
	"github.com/crossexam/crossexam/internal/golang/toolchain"
	"github.com/crossexam/crossexam/internal/run/workspace"
)

func open(t *testing.T, tests string) (suite.Runner, *scope.Package) {
	ctx, release := workspace.WithPool(t.Context())
	t.Cleanup(release)
	files := testrepo.Files{"go.mod": testrepo.GoMod, "p.go": "package p\nconst Two = 2", "p_test.go": "package p\nimport \"testing\"\n" + tests}
	tree, err := scope.Open(ctx, "head", testrepo.FS(files), scope.Options{})
	require.NoError(t, err)
	m, err := tree.Module(ctx, ".")
	require.NoError(t, err)
	return suite.NewRunner(ctx, tree, toolchain.TestFlags{}), m.Package(".")
}

func TestACrashKeepsNoTestFromRunning(t *testing.T) {
	runner, p := open(t, `
func TestCrash(t *testing.T) { panic("boom") }
func TestRows(t *testing.T) {
	t.Run("red", func(t *testing.T) { t.Errorf("at %p", t) })
	t.Run("green", func(t *testing.T) {})
}`)
	result, err := runner.Some(t.Context(), p, nil)
	require.NoError(t, err)
	assert.Equal(t, []string{"TestCrash", "TestRows"}, result.Failures())
	assert.Equal(t, []string{"TestRows/green"}, result.Leaves("TestRows", result.Passes))
	assert.Equal(t, "p_test.go:6", result.Site("TestRows"))
	assert.Contains(t, result.Complaints("TestRows"), "p_test.go:: at")

	rest, err := runner.Without(t.Context(), p, result)
	require.NoError(t, err)
	assert.True(t, rest.Passes("TestRows"))
}

func TestATransplantLosesOnlyWhatCannotBuild(t *testing.T) {
	runner, p := open(t, "func TestOwn(t *testing.T) {}")
	other := testrepo.FS(testrepo.Files{"old/data.txt": "abc", "old/o_test.go": `package p
import ("os"; "strings"; "testing")
func TestMissing(t *testing.T) { strings.ToUpper(Three) }
func TestKept(t *testing.T) { if b, _ := os.ReadFile("data.txt"); len(b) != Two+1 { t.Fail() } }`})
	result, err := runner.Transplanted(t.Context(), p, suite.Transplant{From: other, FromDir: "old", With: []string{"old/data.txt"}})
	require.NoError(t, err)
	assert.Equal(t, []bool{true, false, false}, []bool{result.Passes("TestKept"), result.Declares("TestMissing"), result.Started("TestOwn")})
	assert.NoFileExists(t, runner.Tree.Path("data.txt"))
}
