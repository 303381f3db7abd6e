package eval_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/internal/run/workspace"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/fake"
	"github.com/crossexam/crossexam/verify"
	"github.com/crossexam/crossexam/verify/eval"
)

func TestABugIsScoredByRunningTheFindingsTest(t *testing.T) {
	testrepo.NeedSandbox(t)
	h := newHistory(t)
	elsewhere := inAbs("x_test.go", "want(t, One(), 2)")
	elsewhere.Line = 10
	suspected := inAbs("x_test.go", "if Abs(-1) != 1 { t.Fail() }")
	suspected.Suspected = true
	for name, c := range map[string]struct {
		seat    string
		finding panel.Finding
		status  eval.Status
		reason  string
	}{
		"the fix's own test":            {"voter", inAbs("minus_test.go", "want(t, Abs(-1), 1)"), eval.Caught, "passes on the fix"},
		"a witness's note, named alike": {"tool", suspected, eval.Caught, "passes on the fix"},
		"an unrelated failure":          {"voter", elsewhere, eval.Missed, "fails on the fix too"},
		"a test that passes":            {"voter", inAbs("x_test.go", "want(t, Abs(1), 1)"), eval.Located, "passes on the commit"},
		"a test that does not build":    {"voter", inAbs("x_test.go", "Nope()"), eval.Located, "does not build"},
		"no test":                       {"voter", inAbs("", ""), eval.Located, "has no test"},
	} {
		t.Run(name, func(t *testing.T) {
			opts := h.options(t, seats{c.seat: fake.Finds(c.finding)}, c.seat)
			opts.Reproducer = nil
			result := run(t, opts, h.bug)
			assert.Equal(t, c.status, result.Cases[0].Status)
			assert.Contains(t, result.Cases[0].Reason, c.reason)
			assert.Equal(t, c.status == eval.Caught, result.RegressionsCaught == 1)
			assert.Equal(t, c.status == eval.Located, result.Located == 1)
		})
	}
}

func TestACrashInAnotherPackageCatchesTheBug(t *testing.T) {
	testrepo.NeedSandbox(t)
	h := newHistory(t)
	h.commit(t, "Add At", testrepo.Files{"at/at.go": "package at\n\nfunc At(i int) byte { return \"ab\"[i] }\n"})
	h.bug.Commit = h.commit(t, "Break it again", testrepo.Files{"abs.go": broken})
	h.bug.Fix = h.commit(t, "Mend it again", testrepo.Files{"abs.go": mended})
	finding := inAbs("x_test.go", "at.At(Abs(-1))")
	finding.Repro.Content = strings.Replace(finding.Repro.Content, "import", "import \"example.com/m/at\"\nimport", 1)
	opts := h.options(t, seats{"voter": fake.Finds(finding)}, "voter")
	opts.Reproducer = nil
	scored := run(t, opts, h.bug).Cases[0]
	assert.Equal(t, eval.Caught, scored.Status, scored.Reason)
}

func TestATestFollowsItsModuleToANewPath(t *testing.T) {
	h := newHistory(t)
	h.bug.Fix = h.commit(t, "Release", testrepo.Files{"go.mod": strings.Replace(testrepo.GoMod, "/m", "/m/v2", 1)})
	finding := inAbs("x_test.go", "m.Abs(-1)")
	finding.Repro.Content = `import ("example.com/m"; "example.com/m/sub"; "example.com/more")`
	opts := h.options(t, seats{"voter": fake.Finds(finding)}, "voter")
	var tried []string
	opts.Reproducer = verify.ReproducerFunc(func(ctx context.Context, trial verify.Trial) (panel.Proof, string, error) {
		tried = append(tried, trial.Repro.Content)
		return byReading(ctx, trial)
	})
	run(t, opts, h.bug)
	onFix := `import ("example.com/m/v2"; "example.com/m/v2/sub"; "example.com/more")`
	assert.Equal(t, []string{finding.Repro.Content, onFix}, tried)
}

func TestNoSeatSeesTheFutureAndNothingIsWritten(t *testing.T) {
	h := newHistory(t)
	before := testrepo.Contents(t, h.dir)
	var objects []byte
	var subject panel.Subject
	curious := panel.SkepticFunc(func(ctx context.Context, a panel.Assignment) (panel.Reply, error) {
		subject = a.Subject
		place, err := workspace.PoolOf(ctx).Of("head", a.Trees.Head).Open(ctx)
		if err == nil {
			objects, err = exec.Command("git", "-C", place.Dir, "cat-file", "--batch-all-objects", "--batch").Output()
		}
		return panel.Reply{}, err
	})
	run(t, h.options(t, seats{"tool": curious}, "tool"), h.bug)

	assert.Equal(t, "Tidy Abs", subject.Description)
	assert.Len(t, subject.Files, 1)
	assert.Contains(t, string(objects), broken)
	for _, later := range []string{mended, "TestMinusOne", "Add Two", h.bug.What} {
		assert.NotContains(t, string(objects), later)
	}
	assert.Equal(t, before, testrepo.Contents(t, h.dir))
}

// onBug answers with findings on the broken Abs, and with others elsewhere.
func onBug(cost float64, onBug, elsewhere []panel.Finding) panel.Skeptic {
	return panel.SkepticFunc(func(ctx context.Context, a panel.Assignment) (panel.Reply, error) {
		findings := elsewhere
		if a.Subject.Files[0].Path == "abs.go" {
			findings = onBug
		}
		reply, err := fake.Finds(findings...).Attack(ctx, a)
		reply.Usage = panel.Usage{InputTokens: 10, Cost: cost}
		return reply, err
	})
}

func TestOneRunIsCountedUnderManySettings(t *testing.T) {
	h := newHistory(t)
	real := inAbs("x_test.go", "want(t, Abs(-1), 1)")
	real.Severity = panel.High
	nit := panel.Finding{ID: "name", Title: "Two is a poor name", File: "two.go", Line: 3, Severity: panel.Low}
	quiet := fake.Clean()
	all := seats{"sharp": onBug(1, []panel.Finding{real}, nil), "fussy": onBug(2, nil, []panel.Finding{nit}), "quiet": quiet}
	testrepo.Write(t, h.dir, testrepo.Files{".crossexam.yaml": "policy: 2-of-3\nearlyStop: true\n"})
	result := run(t, h.options(t, all, "sharp", "fussy", "quiet"), h.bug, h.ordinary)

	assert.Len(t, quiet.Asked(), 2)
	rows := map[string][4]float64{}
	for _, r := range result.Settings {
		rows[r.String()] = [4]float64{float64(r.Caught), float64(r.BugsBlocked), float64(r.OrdinaryBlocked), r.Usage.Cost}
	}
	assert.Equal(t, "2-of-3, failOn low", result.Settings[0].String(), "today's settings hold for every commit")
	for setting, want := range map[string][4]float64{
		"2-of-3, failOn low":                  {1, 0, 0, 6},
		"any-one, failOn low":                 {1, 1, 1, 6},
		"any-one, failOn medium":              {1, 1, 0, 6},
		"any-one, failOn critical":            {1, 0, 0, 6},
		"majority, failOn low, without sharp": {0, 0, 0, 4},
	} {
		assert.Equal(t, want, rows[setting], setting)
	}
	assert.Equal(t, &eval.Setting{Policy: "any-one", FailOn: panel.Medium}, result.Choice)
	assert.Equal(t, eval.Interval{Low: 0.2065, High: 1}, result.Settings[0].CaughtRate)

	var text strings.Builder
	require.NoError(t, result.WriteText(&text))
	assert.Regexp(t, `any-one, failOn medium +1/1 \(21-100%\) +1/1 \(21-100%\) +0/1 \(0-79%\) +.6\.00`, text.String())
	assert.True(t, strings.HasSuffix(text.String(), "Choose: any-one, failOn medium\n"), text.String())
}

func TestASeatIsNotDroppedForFalseAlarmsThatMayBeChance(t *testing.T) {
	h := newHistory(t)
	cases := []eval.Case{h.bug, h.ordinary}
	for i := range 4 {
		commit := h.commit(t, "Add a file", testrepo.Files{fmt.Sprintf("more%d.go", i): "package m\n"})
		cases = append(cases, eval.Case{Kind: eval.Ordinary, Commit: commit})
	}
	choice := func(accused ...string) string {
		sharp := panel.SkepticFunc(func(ctx context.Context, a panel.Assignment) (panel.Reply, error) {
			file := a.Subject.Files[0].Path
			if !slices.Contains(accused, file) {
				return fake.Clean().Attack(ctx, a)
			}
			return fake.Finds(panel.Finding{ID: "x", Title: "Wrong", File: file, Line: 1, Severity: panel.Critical}).Attack(ctx, a)
		})
		opts := h.options(t, seats{"toolsharp": sharp, "quiet": fake.Clean()}, "toolsharp", "quiet")
		return run(t, opts, cases...).Choice.Without
	}
	assert.Empty(t, choice("abs.go", "two.go"), "one of five may be one in twenty")
	assert.Equal(t, "toolsharp", choice("abs.go", "two.go", "more0.go"), "two of five is not")
}

func TestThresholdsByOriginAreChosenToo(t *testing.T) {
	h := newHistory(t)
	regression := inAbs("x_test.go", "want(t, Abs(-1), 1)")
	regression.Severity = panel.Low
	hunch := panel.Finding{ID: "two", Title: "Two may be wrong", File: "two.go", Line: 3, Severity: panel.Medium}
	opts := h.options(t, seats{"voter": onBug(1, []panel.Finding{regression}, []panel.Finding{hunch})}, "voter")
	testrepo.NeedSandbox(t)
	testrepo.Write(t, h.dir, testrepo.Files{".crossexam.yaml": "reproduce: true\nfailOnByOrigin: {regression: high}\n"})
	result := run(t, opts, h.bug, h.ordinary)

	blocked := map[string][2]int{}
	for _, r := range result.Settings {
		blocked[r.String()] = [2]int{r.BugsBlocked, r.OrdinaryBlocked}
	}
	assert.Equal(t, [2]int{0, 1}, blocked["majority, failOn low (regression high)"])
	assert.Equal(t, [2]int{1, 1}, blocked["majority, failOn low"], "another failOn takes the place of an origin's")
	assert.Equal(t, [2]int{0, 0}, blocked["majority, failOn high"])
	assert.Equal(t, "majority, failOn low (new high, pre-existing never, unknown high)", result.Choice.String())
	assert.Equal(t, [2]int{1, 0}, blocked[result.Choice.String()])
}

func TestACaseThatCannotBeScoredIsInNoDenominator(t *testing.T) {
	t.Setenv("GOPROXY", "off")
	h := newHistory(t)
	ordinary := func(files testrepo.Files) eval.Case {
		return eval.Case{Kind: eval.Ordinary, Commit: h.commit(t, "Go on", files)}
	}
	noFix, noClone, root := h.bug, h.ordinary, h.ordinary
	noFix.Fix = strings.Repeat("1", 40)
	noClone.Repo, noClone.Commit = "no/such", strings.Repeat("2", 40)
	root.Commit = h.bug.Commit + "^"
	cases := []eval.Case{
		noFix, noClone, root, ordinary(nil),
		ordinary(testrepo.Files{"two.go": "package m\n\nvar x int = \"\"\n"}),
		ordinary(testrepo.Files{"two.go": "package m\n\nimport _ \"example.com/absent\"\n"}),
		ordinary(testrepo.Files{"two.go": "package m\n", "go.mod": testrepo.Gone}),
		h.bug,
	}
	opts := h.options(t, seats{"voter": fake.Finds(inAbs("x_test.go", "for {}"))}, "voter")
	opts.Repos = t.TempDir()
	opts.Reproducer = verify.ReproducerFunc(func(context.Context, verify.Trial) (panel.Proof, string, error) {
		return panel.Invalid, "", errors.New("out of memory")
	})
	result := run(t, opts, cases...)

	assert.Equal(t, eval.Totals{}, result.Totals)
	assert.Equal(t, len(cases), result.Skipped)
	assert.False(t, result.Partial)
	for i, want := range []struct {
		skip   eval.Skip
		reason string
	}{
		{eval.Missing, "unknown revision"}, {eval.Missing, "no clone"}, {eval.Missing, "no parent"},
		{eval.Unreviewed, "empty"}, {eval.Unbuilt, "cannot use"}, {eval.Unbuilt, "example.com/absent"},
		{eval.Unbuilt, "no go.mod"}, {eval.Unscored, "out of memory"},
	} {
		assert.Equal(t, want.skip, result.Cases[i].Skip, want.reason)
		assert.Contains(t, result.Cases[i].Reason, want.reason)
	}
}

func TestABareCloneServes(t *testing.T) {
	h := newHistory(t)
	opts := h.options(t, seats{"voter": fake.Clean()}, "voter")
	opts.Dir, opts.Repos = t.TempDir(), t.TempDir()
	testrepo.Git(t, opts.Repos, "clone", "-q", "--bare", h.dir, "our/project")
	h.ordinary.Repo, h.ordinary.Commit = "our/project", h.ordinary.Commit[:8]
	assert.Equal(t, eval.Passed, run(t, opts, h.ordinary).Cases[0].Status)
}

func kept(r *eval.Result) (each []bool) {
	for _, c := range r.Cases {
		each = append(each, c.Kept)
	}
	return each
}

func TestARunIsTakenUpWhereItStopped(t *testing.T) {
	h := newHistory(t)
	all := seats{"paid": onBug(1, nil, nil), "other": fake.Clean(), "down": fake.Fails(nil)}
	opts := h.options(t, all, "paid")
	ctx, cancel := context.WithCancel(t.Context())
	opts.Progress = func(eval.Progress) { cancel() }
	first, err := eval.Run(ctx, []eval.Case{h.bug, h.ordinary}, opts)
	require.NoError(t, err)
	assert.True(t, first.Partial)
	assert.Equal(t, eval.NotReached, first.Cases[1].Skip)

	second := run(t, opts, h.bug, h.ordinary)
	assert.Equal(t, []bool{true, false}, kept(second))
	assert.Equal(t, []float64{1, 2}, []float64{second.Spent.Cost, second.Usage.Cost})

	for _, use := range []string{"other", "down", "down"} {
		others := h.options(t, all, use)
		others.Store = opts.Store
		assert.Equal(t, []bool{false}, kept(run(t, others, h.ordinary)), use)
	}
	files, _ := fs.Glob(os.DirFS(opts.Store.Dir), "*.json")
	for _, name := range files {
		file := filepath.Join(opts.Store.Dir, name)
		data, _ := os.ReadFile(file)
		require.NoError(t, os.WriteFile(file, []byte(strings.ReplaceAll(string(data), "missed", "caught")), 0o600))
	}
	assert.Equal(t, []bool{false, true}, kept(run(t, opts, h.bug, h.ordinary)), "damage is not believed")
	opts.Store.Fresh = true
	assert.Equal(t, []bool{false}, kept(run(t, opts, h.ordinary)))
}

func TestNoChoiceIsAdvisedOverAnAbsentSeat(t *testing.T) {
	h := newHistory(t)
	result := run(t, h.options(t, seats{"down": fake.Fails(nil)}, "down"), h.bug, h.ordinary)
	var text strings.Builder
	require.NoError(t, result.WriteText(&text))
	assert.Contains(t, text.String(), "A seat gave no answer on 2 of the cases")
	assert.NotContains(t, text.String(), "Keep:")
}

func TestAKeptCaseDependsOnTheSeatsScriptAndNotItsLog(t *testing.T) {
	h, dir := newHistory(t), t.TempDir()
	const script = `echo call >> "$1"; echo "$EVAL_MOOD" >&2; echo '{"findings": [], "attacks_that_failed": ["zero"]}'`
	testrepo.Write(t, dir, testrepo.Files{"seat.sh": script, "log": ""})
	opts := h.options(t, nil, "cmd:sh "+filepath.Join(dir, "seat.sh")+" "+filepath.Join(dir, "log"))
	assert.Equal(t, []bool{false, false}, kept(run(t, opts, h.bug, h.ordinary)))
	assert.Equal(t, []bool{true, true}, kept(run(t, opts, h.bug, h.ordinary)))
	testrepo.Write(t, dir, testrepo.Files{"seat.sh": script + " # edited"})
	assert.Equal(t, []bool{false}, kept(run(t, opts, h.ordinary)))
	t.Setenv("EVAL_MOOD", "strict")
	assert.Equal(t, []bool{false}, kept(run(t, opts, h.ordinary)))
}

func TestTheBudgetIsForTheWholeRun(t *testing.T) {
	h := newHistory(t)
	third := eval.Case{Kind: eval.Ordinary, Commit: h.bug.Fix}
	opts := h.options(t, seats{"paid": onBug(1, nil, nil)}, "paid")
	opts.MaxCost = 1.5
	result := run(t, opts, h.bug, h.ordinary, third)
	assert.True(t, result.Partial)
	assert.InDelta(t, 2, result.Spent.Cost, 0)
	assert.Contains(t, result.Cases[2].Reason, "budget of $1.5")
	assert.Zero(t, result.OrdinaryBlocked, "a review that the budget ended is no false alarm")

	opts.MaxCost = 10
	result = run(t, opts, h.bug, h.ordinary, third)
	assert.False(t, result.Partial)
	assert.True(t, result.Cases[0].Kept)
}

func TestWhatWouldSpoilEveryCaseEndsTheRun(t *testing.T) {
	h := newHistory(t)
	testrepo.Write(t, h.dir, testrepo.Files{".crossexam.yaml": "policy: 2-of-3\n"})
	_, err := eval.Run(t.Context(), []eval.Case{h.ordinary}, h.options(t, seats{"voter": fake.Clean()}, "voter"))
	require.ErrorContains(t, err, "needs 3 voting seats")
}
