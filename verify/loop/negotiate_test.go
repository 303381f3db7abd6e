package loop_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers"
	"github.com/crossexam/crossexam/providers/fake"
	"github.com/crossexam/crossexam/verify/loop"
)

// negotiating returns a rig whose planner is a model with the given replies, and
// whose seat objects to the first `objections` plans that it sees.
func negotiating(t *testing.T, objections int, replies ...string) (*rig, *fake.Model) {
	r, model := newRig(t), fake.NewModel(replies...)
	r.Contract, r.Goal, r.Planner = nil, "Work", loop.ModelPlanner(model, nil)
	r.Verifier.Panel = panel.Of(panel.SkepticFunc(func(ctx context.Context, a panel.Assignment) (panel.Reply, error) {
		if a.Brief.Name == "plan" && objections > 0 {
			objections--
			assert.Contains(t, a.Subject.Files[0].Patch, "Test_errors")
			return panel.Reply{Findings: []panel.Finding{{ID: "gap", Title: "It forgets overflow", File: a.Subject.Files[0].Path, Line: 1}}}, nil
		}
		return evaluator(8).Attack(ctx, a)
	}))
	return r, model
}

func proposal() string {
	criteria, _ := json.Marshal(fiveCriteria().Criteria)
	return "Here:\n```json\n" + `{"feature": "Work", "scope": "Only\u001b[2J work.py", "files": ["work.py"], "criteria": ` + string(criteria) + "}\n```"
}

func TestNegotiationHandsObjectionsBack(t *testing.T) {
	r, model := negotiating(t, 1, `{"feature": "Work", "criteria": [{"name": "good", "description": "It works correctly"}]}`, proposal())
	var shown string
	r.Approve = func(_ context.Context, p loop.Plan) (bool, error) { shown = p.String(); return true, nil }
	report := r.run()
	assert.Equal(t, "[pass] complete pass", outcomes(report))
	asked := model.Requests()
	require.Len(t, asked, 3)
	assert.Contains(t, asked[0].Messages[0].Text, "Count in cents.")
	assert.Contains(t, asked[1].Messages[0].Text, "is vague")
	assert.Contains(t, asked[2].Messages[0].Text, "It forgets overflow")
	for _, want := range []string{"Only [2J work.py", "Files:      work.py", "- errors: go test", "Seats:      general", "4 tries"} {
		assert.Contains(t, shown, want)
	}
	assert.Equal(t, "planner", report.Loop.Costs[0].Name)
}

func TestNoContractAgreed(t *testing.T) {
	r, model := negotiating(t, 0, "I would rather not.")
	assert.Equal(t, "[] escalated escalate", outcomes(r.run()))
	assert.Len(t, model.Requests(), 3)
	assert.Empty(t, r.turns)
}

func TestAPlanWithObjectionsWaitsForAPersonWhoMayEditIt(t *testing.T) {
	r, model := negotiating(t, 3, proposal())
	_, err := r.Run(t.Context())
	require.ErrorIs(t, err, loop.ErrDeclined)
	assert.ErrorContains(t, err, "It forgets overflow")
	assert.Empty(t, r.turns)

	r.replace(stateDir+"/contract.json", "Test_large", "Test_overflow")
	r.Approve = func(context.Context, loop.Plan) (bool, error) { return true, nil }
	assert.NoError(t, r.run().Err())
	assert.Contains(t, r.turns[0].Prompt(), "Test_overflow")
	assert.Len(t, model.Requests(), 3)
}

func TestAfterDecliningTheUserMayChangeTheTerms(t *testing.T) {
	r := newRig(t, 8)
	r.Approve = func(_ context.Context, p loop.Plan) (bool, error) { return p.Tries == 1, nil }
	for _, threshold := range []int{7, 7, 8} {
		r.Contract.Criteria[0].Threshold = threshold
		_, err := r.Run(t.Context())
		require.ErrorIs(t, err, loop.ErrDeclined)
	}
	r.Contract.Criteria[0].Threshold, r.Preset.Tries = 9, 1
	assert.Equal(t, "[fail] failed fail", outcomes(r.run()))
	assert.Contains(t, r.read(stateDir+"/contract.json"), `"threshold": 9`)
}

func TestAContractInTheDirectoryIsNeverOverwritten(t *testing.T) {
	r := newRig(t, 8)
	theirs := `{"feature": "Theirs", "criteria": [{"name": "a", "description": "it exits 0"}]}`
	r.write(files{stateDir + "/contract.json": theirs})
	r.refused("another contract")
	r.Contract, r.Name = nil, "work"
	assert.Equal(t, []string{"a"}, r.run().Loop.Met)
	assert.Equal(t, theirs, r.read(stateDir+"/contract.json"))
}

func TestThePlanEstimatesItsCost(t *testing.T) {
	r := newRig(t)
	r.Verifier.Panel = panel.Of(providers.NewSkeptic(fake.NewModel(), &providers.Options{Price: &providers.Price{Input: 3, Output: 15}}))
	r.Approve = func(_ context.Context, p loop.Plan) (bool, error) {
		assert.Regexp(t, `\$0\.0[1-9] a round`, p.String())
		return false, nil
	}
	_, err := r.Run(t.Context())
	assert.ErrorIs(t, err, loop.ErrDeclined)
}

func TestCommandsAsPlannerAndAuthor(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the commands are for a POSIX shell")
	}
	r := newRig(t, 6, 8)
	reply := filepath.Join(testrepo.Write(t, t.TempDir(), files{"reply": proposal()}), "reply")
	r.Contract, r.Goal = nil, "Work"
	r.Planner = loop.CommandPlanner("grep -q 'Count in cents' && rm keep.py && cat '" + reply + "'")
	r.Author = loop.CommandAuthor(`grep -c DETAIL-errors > "try$CROSSEXAM_ROUND.py"; exit 1`)
	report := r.run()
	assert.Equal(t, "[fail pass] complete pass", outcomes(report))
	assert.Equal(t, []string{"try1.py", "try2.py"}, report.Files)
	assert.Equal(t, "0\n1\n", r.read("try1.py")+r.read("try2.py"))
}

func TestAModelAsAuthor(t *testing.T) {
	r, outside := newRig(t, 8), t.TempDir()
	key := "ghp_" + "abcdefghijklmnopqrstuvwxyz0123456789"
	testrepo.Commit(t, r.dir, "More", files{".gitignore": ".env\n", ".env": "private", "old.py": "", "conf.py": "key = '" + key + "'\nn = 1\n"})
	if err := os.Symlink(outside, filepath.Join(r.dir, "link")); err != nil {
		t.Skip(err)
	}
	calls := []struct{ tool, args, want string }{
		{"list_files", `{"path": "."}`, "keep.py"},
		{"read_file", `{"path": "conf.py"}`, "key = '[masked]'"},
		{"search", `{"pattern": "n = ", "path": "."}`, "conf.py:2: n = 1"},
		{"write_file", `{"path": "pkg/new.py", "text": "y = 1\n"}`, "done"},
		{"edit_file", `{"path": "conf.py", "old": "n = 1", "text": "n = 2"}`, "done"},
		{"delete_file", `{"path": "old.py"}`, "done"},
		{"read_file", `{"path": ".env"}`, "no file"},
		{"write_file", `{"path": ".env", "text": ""}`, "not yours"},
		{"write_file", `{"path": ".git/description", "text": ""}`, "not yours"},
		{"write_file", `{"path": ".claude/code-coherence.local.md", "text": ""}`, "not yours"},
		{"write_file", `{"path": "link/x", "text": ""}`, "not yours"},
		{"write_file", `{"path": "../x", "text": ""}`, "no plain path"},
		{"write_file", `{"path": "conf.py", "text": "key = '[masked]'"}`, "would destroy"},
		{"write_file", `{"path": "keep.py"}`, "missing"},
		{"edit_file", `{"path": "conf.py", "old": "ghp_a", "text": ""}`, "exactly once"},
		{"run", `{}`, "no such tool"},
	}
	var first providers.Response
	for _, c := range calls {
		first.Calls = append(first.Calls, providers.ToolCall{Name: c.tool, Arguments: c.args})
	}
	first.Usage.OutputTokens = 1e6
	model := &fake.Model{Turns: []providers.Response{first, {Message: providers.Message{Text: "Done."}}}}
	r.Author = loop.ModelAuthor(model, &loop.ModelOptions{Price: &providers.Price{Output: 2}})
	report := r.run()

	for i, result := range model.Requests()[1].Messages[2].Results {
		assert.Contains(t, result.Text, calls[i].want, calls[i].args)
	}
	assert.Equal(t, []string{"conf.py", "link", "old.py", "pkg/new.py"}, report.Files)
	assert.Equal(t, "key = '"+key+"'\nn = 2\nprivate", r.read("conf.py")+r.read(".env"))
	assert.Empty(t, testrepo.Contents(t, outside))
	assert.InDelta(t, 2, report.Loop.Costs[0].Usage.Cost, 1e-9)
}
