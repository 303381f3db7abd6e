package hook_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/fake"
	"github.com/crossexam/crossexam/verify/config"
	"github.com/crossexam/crossexam/verify/hook"
)

// A reader is a seat that does what a.go says.
type reader struct{ calls atomic.Int32 }

func (r *reader) Attack(ctx context.Context, a panel.Assignment) (panel.Reply, error) {
	r.calls.Add(1)
	source, _ := fs.ReadFile(a.Trees.Head, "a.go")
	switch text := string(source); {
	case strings.Contains(text, "bad"):
		defect := panel.Finding{ID: "bad", Title: "It is bad", File: "a.go", Line: 1, Severity: panel.High, Fix: "Mend it."}
		if strings.Contains(text, "Share") {
			const test = "package a\n\nimport \"testing\"\n\nfunc TestZero(*testing.T) { Share(0) }\n"
			defect.Repro = &panel.Reproduction{Path: "a_test.go", Test: "TestZero", Content: test}
		}
		return fake.Finds(defect).Attack(ctx, a)
	case strings.Contains(text, "absent"):
		return panel.Reply{}, fs.ErrPermission
	case strings.Contains(text, "slow"):
		<-ctx.Done()
		return panel.Reply{}, context.Cause(ctx)
	}
	return fake.Clean().Attack(ctx, a)
}

type agent struct {
	hook.Hook
	reader
	t    *testing.T
	root string
}

func newAgent(t *testing.T) *agent {
	a := &agent{t: t}
	a.root = testrepo.New(t, testrepo.Files{"a.go": "package a\n", ".crossexam.yaml": "seats: [reader]\nlimits: {attempts: 1}\n"})
	kind := config.Kind{New: func(string, *config.Config) (panel.Skeptic, error) { return &a.reader, nil }}
	a.Hook = hook.Hook{Agent: hook.Claude, StateDir: t.TempDir()}
	a.Runner = config.Runner{Save: true, Registry: config.Registry{Kinds: map[string]config.Kind{"reader": kind}}}
	return a
}

func (a *agent) writes(word string) *agent {
	testrepo.Write(a.t, a.root, testrepo.Files{"a.go": "package a; var _ = \"" + word + "\"\n"})
	return a
}

func (a *agent) sends(name string) hook.Answer {
	return a.Handle(a.t.Context(), fmt.Appendf(nil, `{"session_id": "s", "cwd": %q, "hook_event_name": %q}`, a.root, name))
}

func (a *agent) stops() hook.Answer { return a.sends("Stop") }

func TestItBlocksUntilTheWorkPasses(t *testing.T) {
	a := newAgent(t)
	assert.Zero(t, a.stops())
	assert.Zero(t, a.calls.Load(), "the last commit is not the agent's work")
	assert.Regexp(t, `(?s)round 1 of 3.*a.go:1: It is bad.*Fix: Mend it`, a.writes("bad").stops().Block)
	assert.Contains(t, a.stops().Block, "round 2 of 3", "to ignore a finding is no way out")
	assert.Zero(t, a.writes("good").stops())
	testrepo.Commit(t, a.root, "Good", nil)
	assert.Zero(t, a.stops())
	assert.EqualValues(t, 2, a.calls.Load(), "an unchanged tree is not reviewed again")
	assert.Empty(t, testrepo.Git(t, a.root, "status", "--porcelain", "--ignored"))
	assert.NoDirExists(t, filepath.Join(a.root, "plans"))
	assert.Contains(t, a.writes("bad").stops().Block, "round 1 of 3")
}

func TestItGivesUpAndTellsThePerson(t *testing.T) {
	a := newAgent(t)
	a.Rounds = 1
	require.NotEmpty(t, a.writes("bad").stops().Block)
	answer := a.writes("still bad").stops()
	assert.Empty(t, answer.Block)
	assert.Regexp(t, `(?s)still fails.*It is bad`, answer.Notice)
	assert.Zero(t, a.stops(), "the person was told")
}

func TestAFailingTestOutlastsASilentSeat(t *testing.T) {
	testrepo.NeedSandbox(t)
	a := newAgent(t)
	testrepo.Commit(t, a.root, "Reproduce", testrepo.Files{"go.mod": testrepo.GoMod, ".crossexam.yaml": "seats: [reader]\nreproduce: true\n"})
	share := func(divisor, remark string) hook.Answer {
		source := "package a; func Share(n int) int { return 1 / " + divisor + " }\n\n// " + remark + "\n"
		testrepo.Write(t, a.root, testrepo.Files{"a.go": source})
		return a.stops()
	}
	assert.Contains(t, share("n", "bad").Block, "func TestZero")
	assert.Contains(t, share("n", "tidied").Block, "round 2 of 3")
	assert.Contains(t, share("n", "absent").Block, "round 3 of 3")
	assert.Contains(t, share("n", "tidied again").Notice, "let stop")
	assert.Contains(t, share("n", "and again").Block, "round 1 of 3", "to give up settles nothing")
	assert.Zero(t, share("max(n, 1)", "mended"))
}

func TestACommitHidesNothing(t *testing.T) {
	a := newAgent(t)
	assert.Zero(t, a.sends("SessionStart"))
	testrepo.Commit(t, a.writes("bad").root, "Bad", testrepo.Files{".crossexam.yaml": "seats: [reader]\nfailOn: critical\n"})
	assert.Zero(t, a.sends("SessionStart"), "as after compacting")
	assert.NotEmpty(t, a.stops().Block)
}

func TestAPushHidesNothing(t *testing.T) {
	a := newAgent(t)
	assert.Zero(t, a.sends("SessionStart"))
	testrepo.Commit(t, a.root, "Rules", testrepo.Files{".crossexam.yaml": "seats: [reader]\nfailOn: critical\n"})
	testrepo.Git(t, a.root, "update-ref", "refs/remotes/origin/main", "HEAD")
	testrepo.Commit(t, a.writes("bad").root, "Bad", nil)
	assert.NotEmpty(t, a.stops().Block)
}

func TestWorkFromBeforeTheSessionIsLeftAlone(t *testing.T) {
	a := newAgent(t).writes("bad")
	a.sends("SessionStart")
	assert.Zero(t, a.stops())
}

func TestNothingPassesInSilence(t *testing.T) {
	a := newAgent(t)
	assert.Contains(t, a.writes("absent").stops().Notice, "ESCALATE")

	a.TimeLimit = 2 * time.Second
	assert.Contains(t, a.writes("slow").stops().Notice, "ran out of time")
	a.TimeLimit = 0

	a.Base = "nowhere"
	assert.Contains(t, a.writes("good").stops().Notice, "unknown revision")
	assert.Contains(t, a.stops().Notice, "unknown revision", "an error settles nothing")
	assert.Contains(t, a.Handle(t.Context(), []byte("{")).Notice, "JSON")

	a.StateDir = filepath.Join(a.root, "a.go", "state")
	assert.Contains(t, a.stops().Notice, "count its rounds")
}

func TestDamagedStateIsForgotten(t *testing.T) {
	a := newAgent(t)
	a.writes("bad").stops()
	saved, _ := filepath.Glob(filepath.Join(a.StateDir, "*"))
	require.Len(t, saved, 1)
	require.NoError(t, os.WriteFile(saved[0], []byte(`{"blocks": 9, "tree": 1}`), 0o600))
	assert.Contains(t, a.stops().Block, "round 1 of 3")
}

func TestCursor(t *testing.T) {
	a := newAgent(t).writes("bad")
	a.Agent = hook.Cursor
	stop := func(status string, loops int) hook.Answer {
		const event = "\ufeff" + `{"conversation_id": "c", "workspace_roots": [%q], "status": %q, "loop_count": %d}`
		return a.Handle(t.Context(), fmt.Appendf(nil, event, a.root, status, loops))
	}
	assert.Zero(t, stop("aborted", 0))
	assert.NotEmpty(t, stop("completed", 0).Block)
	a.writes("good").Base = "nowhere"
	assert.NotEmpty(t, stop("completed", 1).Notice)
	assert.Zero(t, stop("completed", 2), "passing a notice on must not bring another")
}

func TestDialects(t *testing.T) {
	written := func(a hook.Agent, answer hook.Answer) (keys map[string]string) {
		var out strings.Builder
		require.NoError(t, a.Write(&out, answer))
		if out.Len() > 0 {
			require.NoError(t, json.Unmarshal([]byte(out.String()), &keys))
		}
		return keys
	}
	for _, a := range []hook.Agent{hook.Claude, hook.Codex, hook.Gemini} {
		assert.Equal(t, map[string]string{"decision": "block", "reason": "x"}, written(a, hook.Answer{Block: "x"}))
		assert.Equal(t, map[string]string{"systemMessage": "x"}, written(a, hook.Answer{Notice: "x"}))
		assert.Nil(t, written(a, hook.Answer{}))
	}
	assert.Equal(t, map[string]string{"followup_message": "x"}, written(hook.Cursor, hook.Answer{Block: "x"}))
	assert.Contains(t, written(hook.Cursor, hook.Answer{Notice: "x"})["followup_message"], "Tell the user")
}
