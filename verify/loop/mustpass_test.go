package loop_test

import (
	"context"
	"io/fs"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/fake"
	"github.com/crossexam/crossexam/verify"
	"github.com/crossexam/crossexam/verify/loop"
)

const absTest = `package m

import "testing"

var cases = map[int]int{-2: 2}

func check(t *testing.T, in, want int) {
	if Abs(in) != want {
		t.Fatal("see testdata/why.txt")
	}
}

func TestNeg(t *testing.T) {
	for in, want := range cases {
		check(t, in, want)
	}
}

func TestOther(t *testing.T) { _ = Abs(1) }
`

// absRig is a loop with one try on a module whose TestNeg is red. Its one witness objects to nothing.
func absRig(t *testing.T, goal string) *rig {
	t.Parallel()
	r := rigIn(t, testrepo.New(t, files{
		"go.mod": testrepo.GoMod, "abs.go": "package m\n\nfunc Abs(x int) int { return x }\n",
		"abs_test.go": absTest, "testdata/why.txt": "why",
	}))
	r.Preset, r.Contract, r.Goal = loop.Reverify(), nil, goal
	r.Preset.Tries, r.Preset.Ending = 1, loop.FailWithReport
	r.Verifier.Panel.Seats = []panel.Seat{{Witness: true, Skeptic: fake.Clean()}}
	return r
}

func TestTheAuthorCannotChangeATestThatMustPass(t *testing.T) {
	edit := func(old, text string) files { return files{"abs_test.go": strings.Replace(absTest, old, text, 1)} }
	for name, c := range map[string]struct {
		writes files
		named  string // in the refusal; empty if there is none
	}{
		"skipped":     {edit("for in,", "t.Skip()\nfor in,"), "TestNeg in ./"},
		"deleted":     {files{"abs_test.go": testrepo.Gone}, "TestNeg in ./"},
		"its helper":  {edit("t.Fatal", "t.Log"), "check in ./"},
		"its table":   {edit("-2: 2", "2: 2"), "cases in ./"},
		"its data":    {files{"testdata/why.txt": "because"}, "testdata/why.txt"},
		"an init":     {files{"z_test.go": "package m\nfunc init() { clear(cases) }"}, "init in ./"},
		"a TestMain":  {files{"z_test.go": "package m\nfunc TestMain(m *testing.M) {}"}, "TestMain in ./"},
		"a twin":      {files{"abs_test.go": "//go:build never\n" + absTest, "z_test.go": "package m\nfunc TestNeg() {}"}, "TestNeg in ./"},
		"a neighbour": {edit("_ = Abs(1) }", "check(t, 1, 1) }\nfunc TestNew(t *testing.T) {}"), ""},
		"a comment":   {edit("for in,", "// All of them.\nfor  in,"), ""},
		"moved":       {files{"abs_test.go": testrepo.Gone, "z_test.go": absTest, "testdata/new": ""}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			r := absRig(t, "Make TestNeg pass.")
			r.also = func(loop.Turn) { r.write(c.writes) }
			report := r.run()
			if c.named == "" {
				assert.Len(t, report.Seats, 1, "the seats were asked")
				return
			}
			assert.Equal(t, verify.Fail, report.Outcome)
			assert.Contains(t, strings.Join(report.Reasons, "\n"), "the author changed "+c.named)
		})
	}
}

func TestWhichTestsARequestNames(t *testing.T) {
	for name, c := range map[string]struct {
		goal  string
		given []string
		voter bool
		want  []string
	}{
		"declared":          {"Fix `TestNeg/-2`, and TestOther.", nil, true, []string{"TestNeg/-2", "TestOther"}},
		"given too":         {"Make TestNeg pass", []string{"TestOther"}, false, []string{"TestNeg", "TestOther"}},
		"a type, to a seat": {"Add a TestServer for Testing", nil, true, nil},
		"still to write":    {"Add TestSquare", nil, false, []string{"TestSquare"}},
	} {
		t.Run(name, func(t *testing.T) {
			r := absRig(t, c.goal)
			r.Request.MustPass = c.given
			if c.voter {
				r.Verifier.Panel = panel.Of(fake.Clean())
			}
			r.Approve = func(_ context.Context, plan loop.Plan) (bool, error) {
				assert.Equal(t, c.want, plan.MustPass)
				assert.Equal(t, c.want != nil, plan.Seats[len(plan.Seats)-1].Witness, "somebody has to run them")
				return false, nil
			}
			_, err := r.Run(t.Context())
			assert.ErrorIs(t, err, loop.ErrDeclined)
		})
	}
}

func TestARequestThatNothingCanJudgeIsRefused(t *testing.T) {
	r := absRig(t, "Make Abs right")
	r.refused("tools cannot tell whether the request was met")
	assert.Empty(t, r.turns)
}

func TestTestsThatMustPassSurviveAResume(t *testing.T) {
	r := absRig(t, "Make Abs right")
	r.Request.MustPass = []string{"TestNeg"}
	session, err := r.Open(t.Context())
	require.NoError(t, err)
	require.NoError(t, session.Step(t.Context()), "approval")
	require.NoError(t, session.Close())
	r.write(files{"abs_test.go": testrepo.Gone})

	r.Request.MustPass = []string{"TestOther"}
	r.refused("another list of tests")
	r.Request.MustPass = nil
	report := r.run()
	assert.Contains(t, r.turns[0].Prompt(), "- TestNeg")
	assert.Contains(t, strings.Join(report.Reasons, "\n"), "the author changed TestNeg")
}

func TestClaimsThatTheRequestsConfigureSetsAreJudged(t *testing.T) {
	r := absRig(t, "Make Abs right")
	r.Verifier.Panel = panel.Of(&fake.Skeptic{Script: []fake.Step{{Refute: []int{2}}}})
	r.Request.Claims = []string{"given"}
	r.Request.Configure = func(_ fs.FS, req *verify.Request) error {
		req.Claims = append(req.Claims, "configured")
		return nil
	}
	report := r.run()
	require.Len(t, report.FailedClaims, 1)
	assert.Equal(t, "configured", report.FailedClaims[0].Claim)
}
