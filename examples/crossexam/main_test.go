package main

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"crossexam": main}) }

// TestScripts runs the command from outside, one scenario for each file in testdata.
func TestScripts(t *testing.T) {
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	require.NoError(t, err)
	hook, err := filepath.Abs("../ci/pre-push")
	require.NoError(t, err)
	step := reviewStep(t)
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, "GOCACHE="+strings.TrimSpace(string(cache)), "GOPATH="+filepath.Join(env.WorkDir, ".gopath"), "HOOK="+hook,
				"REVIEW_STEP="+step,
				"GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
				"GIT_AUTHOR_NAME=t", "GIT_AUTHOR_EMAIL=t@example.com", "GIT_COMMITTER_NAME=t", "GIT_COMMITTER_EMAIL=t@example.com")
			return nil
		},
		Condition: func(name string) (bool, error) { return name == "nohup" && signal.Ignored(syscall.SIGHUP), nil },
		Cmds:      map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "commit": commit},
	})
}

// reviewStep returns the script of the example workflow's step "Review".
func reviewStep(t *testing.T) string {
	data, err := os.ReadFile("../ci/crossexam.yml")
	require.NoError(t, err)
	var workflow struct {
		Jobs map[string]struct{ Steps []struct{ Name, Run string } }
	}
	require.NoError(t, yaml.Unmarshal(data, &workflow))
	for _, step := range workflow.Jobs["review"].Steps {
		if step.Name == "Review" {
			return step.Run
		}
	}
	t.Fatal("the workflow has no step Review")
	return ""
}

// exits STATUS ARG... runs crossexam, and checks its exit status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	if err := ts.Exec("crossexam", args[1:]...); err != nil {
		_, _ = fmt.Sscanf(err.Error(), "exit status %d", &got)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

// commit MESSAGE commits the current directory, making it a repository first.
func commit(ts *testscript.TestScript, _ bool, args []string) {
	for _, git := range [][]string{{"-c", "init.defaultBranch=main", "init", "-q"}, {"add", "-A"}, slices.Concat([]string{"commit", "-qm"}, args)} {
		ts.Check(ts.Exec("git", git...))
	}
}
