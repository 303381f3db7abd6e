package temporal_test

import (
	"encoding/json"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/mock"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/testsuite"

	"github.com/crossexam/crossexam/examples/temporal"
	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/fake"
	"github.com/crossexam/crossexam/verify"
)

var defect = panel.Finding{ID: "pays-twice", Title: "A retry pays twice", File: "b/pay.go", Line: 1}

func change(t *testing.T) (dir string, job temporal.Job) {
	dir = testrepo.New(t, testrepo.Files{"go.mod": testrepo.GoMod}, testrepo.Files{"pay.go": "package pay\n"})
	return dir, temporal.Job{Base: testrepo.Git(t, dir, "rev-parse", "HEAD~1"), Head: testrepo.Git(t, dir, "rev-parse", "HEAD")}
}

func verifier(a, b, c panel.Skeptic) verify.Verifier {
	return verify.Verifier{
		Panel: panel.Panel{Seats: []panel.Seat{{Name: "a", Skeptic: a}, {Name: "b", Skeptic: b}, {Name: "c", Skeptic: c}}},
		Terms: verify.Terms{CrossExamine: true},
	}
}

// sameAsLocal compares a report with that of a review in this process, less times and the diff.
func sameAsLocal(t *testing.T, remote *verify.Report, v verify.Verifier, dir string, job temporal.Job) {
	t.Helper()
	local, err := v.Run(t.Context(), verify.Request{Dir: dir, Base: job.Base, Head: job.Head})
	require.NoError(t, err)
	text := func(r *verify.Report) string {
		r.Date, r.Diff = time.Time{}, nil
		for _, sitting := range append(r.Referrals, verify.Referral{Ballots: r.Seats}) {
			for i := range sitting.Ballots {
				sitting.Ballots[i].Elapsed = 0
			}
		}
		data, err := json.Marshal(r)
		require.NoError(t, err)
		return string(data)
	}
	assert.JSONEq(t, text(local), text(remote))
}

func run(t *testing.T, env *testsuite.TestWorkflowEnvironment, job temporal.Job) (report *verify.Report) {
	env.SetTestTimeout(time.Minute)
	env.ExecuteWorkflow(temporal.Review, job)
	require.NoError(t, env.GetWorkflowResult(&report))
	return report
}

func TestTheVerdictEqualsTheLocalOne(t *testing.T) {
	dir, job := change(t)
	convinced := func() verify.Verifier { // b agrees once it is asked directly
		return verifier(fake.Finds(defect), &fake.Skeptic{Script: []fake.Step{{}, {Findings: []panel.Finding{defect}}}}, fake.Clean())
	}
	env := new(testsuite.WorkflowTestSuite).NewTestWorkflowEnvironment()
	env.RegisterActivity(&temporal.Worker{Dir: dir, Verifier: convinced()})

	report := run(t, env, job)

	assert.Equal(t, verify.Fail, report.Outcome)
	sameAsLocal(t, report, convinced(), dir, job)
}

func TestSeatsThatNoWorkerFinishesAreAbsent(t *testing.T) {
	dir, job := change(t)
	w := &temporal.Worker{Dir: dir, Verifier: verifier(fake.Clean(), fake.Clean(), fake.Clean())}
	env := new(testsuite.WorkflowTestSuite).NewTestWorkflowEnvironment()
	env.RegisterActivity(w)
	env.OnActivity(w.Sit, mock.Anything, mock.Anything).Return(panel.Ballot{}, errors.New("out of disk"))

	report := run(t, env, job)

	assert.Equal(t, verify.Escalate, report.Outcome)
	assert.Contains(t, report.Seats[2].Error, "out of disk")
}
