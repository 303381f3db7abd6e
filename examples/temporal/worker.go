package temporal

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.temporal.io/sdk/activity"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/verify"
)

// A Worker holds the activities. Register it, and [Review], with each Temporal worker.
type Worker struct {
	Dir      string          // this machine's clone
	Verifier verify.Verifier // each seat needs a name of its own
}

// A Call puts a job to one seat.
type Call struct {
	Job
	Seat     string
	Referral bool
}

// A Record is all that the seats have said so far.
type Record struct {
	Job
	Ballots   []panel.Ballot
	Referrals []verify.Referral
}

// Seats returns the panel's seats, as data.
func (w *Worker) Seats(_ context.Context, job Job) ([]panel.Seat, error) {
	seats := w.Verifier.Panel.Seats
	for i, seat := range seats {
		if seat.Name == "" || slices.IndexFunc(seats, named(seat.Name)) != i {
			return nil, errors.New("workers find seats by name: give each seat one of its own")
		}
	}
	return seats, w.Verifier.Panel.Validate(job.Task)
}

func named(name string) func(panel.Seat) bool {
	return func(s panel.Seat) bool { return s.Name == name }
}

// Sit takes one seat through its task.
func (w *Worker) Sit(ctx context.Context, call Call) (panel.Ballot, error) {
	one := w.Verifier.Panel
	i := slices.IndexFunc(one.Seats, named(call.Seat))
	if i < 0 {
		return panel.Ballot{}, fmt.Errorf("this worker has no seat %q", call.Seat)
	}
	one.Seats = one.Seats[i : i+1]
	snap, done, err := w.open(ctx, call.Job)
	if err != nil {
		return panel.Ballot{}, err
	}
	defer done()
	a := panel.Assignment{
		Subject: snap.Subject, Trees: snap.Trees, Task: call.Task, Round: w.Verifier.Round, Referral: call.Referral,
	}
	ballots, err := one.Convene(ctx, a, nil)
	if err != nil {
		return panel.Ballot{}, err
	}
	return ballots[0], nil
}

// Judge checks the evidence and adjudicates.
func (w *Worker) Judge(ctx context.Context, record Record) (*verify.Report, error) {
	snap, done, err := w.open(ctx, record.Job)
	if err != nil {
		return nil, err
	}
	defer done()
	hearing := w.Verifier.Hear(ctx, snap, record.Task, record.Ballots)
	for _, r := range record.Referrals {
		fresh := w.Verifier.Hear(ctx, snap, r.Task, r.Ballots)
		hearing.Referrals = append(hearing.Referrals, verify.Referral{Task: r.Task, Ballots: fresh.Ballots})
		hearing.Stopped = append(hearing.Stopped, fresh.Stopped...)
	}
	report, err := verify.Adjudicate(ctx, hearing)
	if err == nil {
		report.Diff = nil
	}
	return report, err
}

// open takes the job's snapshot, and tells Temporal that this worker lives until done is called.
func (w *Worker) open(ctx context.Context, job Job) (snap *verify.Snapshot, done func(), err error) {
	alive, stop := context.WithCancel(ctx)
	go func() {
		for tick := time.Tick(heartbeat / 5); alive.Err() == nil; <-tick {
			activity.RecordHeartbeat(ctx)
		}
	}()
	if snap, err = verify.Open(ctx, verify.Request{Dir: w.Dir, Base: job.Base, Head: job.Head}); err != nil {
		stop()
		return nil, nil, err
	}
	return snap, func() { stop(); snap.Close() }, nil
}
