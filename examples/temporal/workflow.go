// Package temporal spreads a review over many machines, with Temporal as the
// scheduler: each seat is an activity that any worker may take, and a seat whose
// worker dies is taken by another.
//
// Every worker needs the same [Worker], and a clone that has the job's commits.
// Only commit ids, ballots and the report travel. Temporal limits a payload to
// 2 MB, so the report comes back without the text of its diff; and a panel's
// budgets of tokens and money hold for each seat, not for all together.
package temporal

import (
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/verify"
)

// A Job names a change and a task.
type Job struct {
	Base, Head string // commit ids, so that every worker sees the same change
	Task       panel.Task
}

// heartbeat is how long a worker may be silent before its seat goes to another.
const heartbeat = 5 * time.Second

// Review is the workflow. Its report equals that of verify.Verifier.Run, less
// the date and the diff.
func Review(ctx workflow.Context, job Job) (*verify.Report, error) {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: 24 * time.Hour, // the panel has its own time limits
		HeartbeatTimeout:    heartbeat,
		RetryPolicy:         &temporal.RetryPolicy{MaximumAttempts: 3},
	})
	var w *Worker // only names the activities
	var seats []panel.Seat
	if err := workflow.ExecuteActivity(ctx, w.Seats, job).Get(ctx, &seats); err != nil {
		return nil, err
	}
	record := Record{Job: job, Ballots: convene(ctx, Call{Job: job}, seats)}
	var report *verify.Report
	err := workflow.ExecuteActivity(ctx, w.Judge, record).Get(ctx, &report)
	if err != nil || len(report.Referrals) == 0 {
		return report, err
	}
	for _, referral := range report.Referrals {
		job.Task = referral.Task
		referral.Ballots = convene(ctx, Call{Job: job, Referral: true}, seats)
		record.Referrals = append(record.Referrals, referral)
	}
	report = nil
	err = workflow.ExecuteActivity(ctx, w.Judge, record).Get(ctx, &report)
	return report, err
}

// convene runs the seats at once. One that no worker could finish is absent.
func convene(ctx workflow.Context, call Call, seats []panel.Seat) (ballots []panel.Ballot) {
	var w *Worker
	var pending []workflow.Future
	for _, seat := range seats {
		if call.Seat = seat.Name; !call.Referral || seat.Votes() {
			ballots = append(ballots, panel.Ballot{Seat: seat, Status: panel.Absent})
			pending = append(pending, workflow.ExecuteActivity(ctx, w.Sit, call))
		}
	}
	for i, future := range pending {
		if err := future.Get(ctx, &ballots[i]); err != nil {
			ballots[i].Error = err.Error()
		}
	}
	return ballots
}
