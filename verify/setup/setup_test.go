package setup_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/verify"
	"github.com/crossexam/crossexam/verify/config"
	"github.com/crossexam/crossexam/verify/setup"
)

var module = testrepo.Files{"go.mod": testrepo.GoMod, "a.go": "package m\n\nfunc Old() int { return 1 }\n"}

func TestSettingsFitTheRepository(t *testing.T) {
	for seat, files := range map[string]testrepo.Files{
		"tools":           {"svc/go.mod": testrepo.GoMod, "package.json": "{}", "third_party/x.c": "\n"},
		"test:npm test":   {"package.json": "{}", "package-lock.json": "{}"},
		"test:cargo test": {"Cargo.toml": "\n"},
	} {
		root := testrepo.New(t, files)
		written, err := setup.Init(t.Context(), root, nil)
		require.NoError(t, err)
		c, err := config.Load(os.DirFS(root))
		require.NoError(t, err)
		assert.Equal(t, []config.Seat{{Use: seat}}, c.Seats)
		assert.Equal(t, seat == "test:npm test", c.Setup == "npm ci")
		assert.Equal(t, seat == "tools", len(c.Exclude) == 1)

		uncommented := regexp.MustCompile(`(?m)^( *)# (- |[a-z]\w+: )`).ReplaceAllString(written[0].Content, "$1$2")
		c, err = config.Load(testrepo.FS(testrepo.Files{".crossexam.yaml": uncommented}))
		require.NoError(t, err, uncommented)
		assert.Len(t, c.Seats, 4)
	}
}

func TestItWritesTheExamplesAndOverwritesNothing(t *testing.T) {
	root := testrepo.New(t, module)
	opts := &setup.Options{Workflow: true, Hooks: []string{"pre-commit", "pre-push", "claude", "codex", "gemini", "cursor"}}
	written, err := setup.Init(t.Context(), root, opts)
	require.NoError(t, err)
	require.Len(t, written, 8)
	for _, f := range written[1:4] {
		example, err := os.ReadFile(filepath.Join("../../examples/ci", filepath.Base(f.Path)))
		require.NoError(t, err)
		assert.Equal(t, string(example), f.Content, "copy it to files/")
	}
	for _, f := range written[4:] {
		assert.True(t, json.Valid([]byte(f.Content)), f.Path)
	}
	for _, f := range written {
		require.FileExists(t, filepath.Join(root, f.Path))
		require.NoError(t, os.WriteFile(filepath.Join(root, f.Path), []byte("mine"), 0o600))
	}
	require.NoError(t, os.Rename(filepath.Join(root, ".crossexam.yaml"), filepath.Join(root, ".crossexam.yml")))

	kept, err := setup.Init(t.Context(), root, opts)
	require.NoError(t, err)
	for _, f := range kept {
		data, _ := os.ReadFile(filepath.Join(root, f.Path))
		assert.True(t, f.Kept, f.Path)
		assert.Equal(t, "mine", string(data))
	}
	assert.NoFileExists(t, filepath.Join(root, ".crossexam.yaml"))
}

func TestItFollowsGitsSettings(t *testing.T) {
	root := testrepo.New(t, module)
	testrepo.Git(t, root, "branch", "-m", "trunk")
	testrepo.Git(t, root, "config", "core.hooksPath", ".hooks")
	written, err := setup.Init(t.Context(), root, &setup.Options{Workflow: true, Hooks: []string{"pre-push"}})
	require.NoError(t, err)
	assert.Contains(t, written[1].Content, `branches: ["trunk"]`)
	assert.Equal(t, ".hooks/pre-push", written[2].Path)
}

func TestWrongOptionsWriteNothing(t *testing.T) {
	root := testrepo.New(t, module, testrepo.Files{"README.md": "Hello\n"})
	testrepo.Git(t, root, "config", "core.hooksPath", t.TempDir())
	for want, opts := range map[string]*setup.Options{
		"unknown hook":           {Hooks: []string{"vim"}},
		"outside the repository": {Hooks: []string{"pre-push"}},
		"no Go function":         {Contract: "contract.yaml"},
	} {
		_, err := setup.Init(t.Context(), root, opts)
		assert.ErrorContains(t, err, want)
	}
	assert.Empty(t, testrepo.Git(t, root, "status", "--porcelain"))
}

func TestTheFirstContractHolds(t *testing.T) {
	root := testrepo.New(t, module)
	testrepo.Write(t, root, testrepo.Files{
		"a.go":      module["a.go"] + "\nfunc Double(n int) int { return 2 * n }\n",
		"a_test.go": "package m\n\nimport \"testing\"\n\nfunc TestDouble(t *testing.T) {\n\tif Double(2) != 4 {\n\t\tt.Fail()\n\t}\n}\n",
	})
	written, err := setup.Init(t.Context(), root, &setup.Options{Contract: "plans/contract.yaml"})
	require.NoError(t, err)
	assert.Contains(t, written[1].Content, "- TestDouble")
	assert.NotContains(t, written[1].Content, "Old")
	result, err := config.Runner{}.Probe(t.Context(), verify.Request{Dir: root}, filepath.Join(root, written[1].Path), nil)
	require.NoError(t, err)
	assert.True(t, result.Criteria[0].AllGreen, "%+v\n%s", result.Outline(), written[1].Content)
}

func TestSurveyShowsNoKey(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "sk-hidden")
	t.Setenv("PATH", t.TempDir())
	needs := setup.Survey(t.Context())
	assert.NotContains(t, fmt.Sprint(needs), "sk-hidden")
	assert.Contains(t, needs, setup.Need{Name: "OPENAI_API_KEY", Found: true, Detail: "for the seat openai:MODEL"})
	assert.Contains(t, needs, setup.Need{Name: "codex", Detail: "install it to seat codex"})
}
