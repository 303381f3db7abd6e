package loop_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/verify"
	"github.com/crossexam/crossexam/verify/audit"
	"github.com/crossexam/crossexam/verify/loop"
)

func TestMain(m *testing.M) {
	if dir := os.Getenv("LOOP_TEST_DIR"); dir != "" {
		at, _ := strconv.Atoi(os.Getenv("LOOP_TEST_KILL_AT"))
		_, err := mortalLoop(dir, func() {
			if at--; at == 0 {
				self, _ := os.FindProcess(os.Getpid())
				check(self.Kill())
				select {}
			}
		}).Run(context.Background())
		check(err)
		return
	}
	os.Exit(m.Run())
}

// mortalLoop has every kind of step. It calls chance before and in the middle of
// each, and logs each piece of work that it finishes.
func mortalLoop(dir string, chance func()) loop.Loop {
	work := func(format string, args ...any) {
		chance()
		log, err := os.OpenFile(filepath.Join(dir, ".git", "work.log"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666)
		check(err)
		defer log.Close()
		fmt.Fprintf(log, format+"\n", args...)
	}
	preset := loop.Scored()
	preset.Tries = 2
	return loop.Loop{
		Preset: preset, Goal: "Work", Request: verify.Request{Dir: dir}, Trail: &audit.Trail{Root: dir},
		Progress: func(loop.Event) { chance() },
		Planner: loop.PlannerFunc(func(context.Context, loop.Briefing) (loop.Proposal, error) {
			work("propose")
			return loop.Proposal{Contract: fiveCriteria()}, nil
		}),
		Approve: func(context.Context, loop.Plan) (bool, error) { work("approve"); return true, nil },
		Author: loop.AuthorFunc(func(_ context.Context, t loop.Turn) (loop.Work, error) {
			err := os.WriteFile(filepath.Join(dir, "work.py"), fmt.Appendln(nil, "round =", t.Round), 0o666)
			work("build %d with %v", t.Round, t.Failures)
			return loop.Work{Usage: panel.Usage{InputTokens: 10}}, err
		}),
		Verifier: verify.Verifier{Panel: panel.Of(panel.SkepticFunc(func(ctx context.Context, a panel.Assignment) (panel.Reply, error) {
			work("%s %d", a.Task, a.Round)
			return evaluator(5, 6, 7).Attack(ctx, a)
		}))},
		Choose: func(context.Context, *verify.Report) (loop.Ending, error) { work("choose"); return loop.Downgrade, nil },
	}
}

// ending runs the mortal loop to its end, and describes all that it did and left.
func ending(t *testing.T, dir string, chance func()) []string {
	report, err := mortalLoop(dir, chance).Run(t.Context())
	require.NoError(t, err)
	records, _, err := audit.Trail{Root: dir}.Verify()
	require.NoError(t, err)
	log, err := os.ReadFile(filepath.Join(dir, ".git", "work.log"))
	require.NoError(t, err)
	facts := []string{outcomes(report), report.Headline, fmt.Sprint(records, report.Loop.Met), string(log)}
	for _, c := range report.Loop.Costs {
		facts = append(facts, fmt.Sprint(c.Name, c.Usage))
	}
	left, _ := os.ReadDir(filepath.Join(dir, stateDir))
	return append(facts, fmt.Sprint(left))
}

func TestAKilledLoopEndsAsAnUnbrokenOne(t *testing.T) {
	t.Parallel()
	chances := 0
	want := ending(t, testrepo.New(t, files{"keep.py": ""}), func() { chances++ })
	require.Equal(t, "[fail fail pass] complete pass", want[0])
	require.Equal(t, 2*9, chances)
	for at := 1; at <= chances; at++ {
		t.Run(strconv.Itoa(at), func(t *testing.T) {
			t.Parallel()
			dir := testrepo.New(t, files{"keep.py": ""})
			child := exec.Command(os.Args[0])
			child.Env = append(os.Environ(), "LOOP_TEST_DIR="+dir, "LOOP_TEST_KILL_AT="+strconv.Itoa(at))
			output, err := child.CombinedOutput()
			require.Error(t, err)
			require.Empty(t, string(output), "it was killed, and did not fail")
			assert.Equal(t, want, ending(t, dir, func() {}))
		})
	}
}

func TestASecondProcessIsRefused(t *testing.T) {
	r := newRig(t, 8)
	r.Name = "work"
	s, err := r.Open(t.Context())
	require.NoError(t, err)
	child := exec.Command(os.Args[0])
	child.Env = append(os.Environ(), "LOOP_TEST_DIR="+r.dir)
	output, _ := child.CombinedOutput()
	assert.Contains(t, string(output), loop.ErrRunning.Error())
	_, err = r.Open(t.Context())
	assert.ErrorIs(t, err, loop.ErrRunning)

	require.NoError(t, errors.Join(s.Close(), s.Close()))
	assert.Error(t, s.Step(t.Context()))
	assert.NoError(t, r.run().Err())
}

func TestAFailedSaveLosesNoStep(t *testing.T) {
	// A directory in a file's place fails the write, as a full disk would.
	for _, name := range []string{stateDir + "/state.json", stateDir + "/feedback-round-1.json", ".crossexam/audit/trail.jsonl"} {
		t.Run(filepath.Base(name), func(t *testing.T) {
			r := newRig(t)
			blocked, calls := filepath.Join(r.dir, name), 0
			r.Trail = &audit.Trail{Root: r.dir}
			r.Verifier.Panel = panel.Of(panel.SkepticFunc(func(ctx context.Context, a panel.Assignment) (panel.Reply, error) {
				calls++
				assert.NoError(t, errors.Join(os.RemoveAll(blocked), os.Mkdir(blocked, 0o777)))
				return evaluator(8).Attack(ctx, a)
			}))
			s, err := r.Open(t.Context())
			require.NoError(t, err)
			defer s.Close()
			_, err = s.Round(t.Context())
			require.ErrorContains(t, err, filepath.Base(name))
			assert.False(t, s.Done())

			require.NoError(t, os.Remove(blocked))
			if strings.HasSuffix(name, "state.json") {
				require.NoError(t, s.Step(t.Context())) // only this process still knows
			}
			require.NoError(t, s.Close())
			assert.Equal(t, "[pass] complete pass", outcomes(r.run()))
			assert.Equal(t, 1, calls)
			assert.Contains(t, r.read(stateDir+"/feedback-round-1.json"), `"passed": true`)
			_, err = r.Trail.Show("last")
			assert.NoError(t, err)
		})
	}
}

func TestAnAuthorsErrorUsesNoTry(t *testing.T) {
	r := newRig(t, 8)
	broken := r.Loop
	broken.Author = loop.CommandAuthor("no-such-program-here")
	report, err := broken.Run(t.Context())
	require.ErrorContains(t, err, "could not be run")
	assert.Equal(t, "[] running escalate", outcomes(report))
	assert.Equal(t, "[pass] complete pass", outcomes(r.run()))
}

func TestDamagedStateIsReportedAndKept(t *testing.T) {
	for name, damage := range map[string]func(string) string{
		"empty":     func(string) string { return "" },
		"cut short": func(s string) string { return s[:len(s)/2] },
		"no state":  func(string) string { return "{}" },
		"edited":    func(s string) string { return strings.Replace(s, `"max_retries": 3`, `"max_retries": 9`, 1) },
		"newer":     func(s string) string { return strings.Replace(s, `"schema": 1`, `"schema": 2`, 1) },
		"no schema": func(s string) string { return strings.Replace(s, `"schema": 1,`, "", 1) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, 8)
			s, err := r.Open(t.Context())
			require.NoError(t, err)
			require.NoError(t, s.Close())
			text := damage(r.read(stateDir + "/state.json"))
			r.write(files{stateDir + "/state.json": text})
			_, err = r.Run(t.Context())
			assert.ErrorIs(t, err, loop.ErrDamaged)
			assert.Equal(t, text, r.read(stateDir+"/state.json"))
		})
	}
}

func TestPlainStateResumes(t *testing.T) {
	for _, phase := range []string{"generating", "complete"} {
		t.Run(phase, func(t *testing.T) {
			r := newRig(t, 1, 7, 8)
			r.Contract, r.Name = nil, "old"
			r.write(files{
				"work.py":                                       "begun",
				".claude/adversarial/old/contract.json":         `{"feature": "Old", "criteria": [{"name": "errors", "description": "it exits 1", "threshold": 7}]}`,
				".claude/adversarial/old/state.json":            `{"phase": "` + phase + `", "retry": 1, "max_retries": 3, "pass_threshold": 8, "status": "running"}`,
				".claude/adversarial/old/feedback-round-1.json": `{"passed": false, "scores": {"errors": 4}, "feedback": [{"criterion": "errors", "score": 4, "details": "OLD DETAIL"}]}`,
			})
			report := r.run()
			assert.Equal(t, "[fail fail pass] complete pass", outcomes(report), "7 is below its threshold, and its own verdict counts for nothing")
			assert.Equal(t, phase == "generating", strings.Contains(r.turns[0].Prompt(), "OLD DETAIL"))
			assert.Equal(t, []string{"work.py"}, report.Files)
		})
	}
}

// FuzzState checks that no state but the loop's own gives a pass for which no seat was asked.
func FuzzState(f *testing.F) {
	f.Add(`{"phase": "complete", "retry": 2, "max_retries": 3, "status": "complete", "report": {"schema": 1, "outcome": "pass"}}`)
	f.Add(`{"schema": 1, "checksum": "", "phase": "complete", "status": "complete"}`)
	f.Add(`{"phase": "evaluating", "retry": 99999999999}`)
	dir := testrepo.New(f, files{"keep.py": ""})
	f.Fuzz(func(t *testing.T, text string) {
		r := rigIn(t, dir, 1)
		r.StateDir = testrepo.Write(t, t.TempDir(), files{"state.json": text})
		if s, err := r.Open(t.Context()); err == nil {
			defer s.Close()
			assert.Error(t, s.Report().Err())
		}
	})
}
