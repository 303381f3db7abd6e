package witness_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/witness"
	"github.com/crossexam/crossexam/verify"
)

func reviewWith(t *testing.T, seats ...panel.Seat) *verify.Report {
	dir := testrepo.New(t, testrepo.Files{"a.py": "1\n", "out.txt": "stale"}, testrepo.Files{"a.py": "2\n"})
	before := testrepo.Contents(t, dir)
	report, err := verify.Verifier{Panel: panel.Panel{Seats: seats}}.Run(t.Context(), verify.Request{Dir: dir, Base: "HEAD~1"})
	require.NoError(t, err)
	assert.Equal(t, before, testrepo.Contents(t, dir))
	return report
}

func TestWitnessesShareOneCheckoutAndLeaveItClean(t *testing.T) {
	dirs := make(chan string, 2)
	examine := func(ctx context.Context, r *witness.Review) error {
		c := witness.Shell("git diff --quiet -- a.py && test ! -e out.txt && cat a.py > out.txt && echo 3 > a.py && pwd")
		c.Collect = "*.txt"
		out, err := r.Head.Run(ctx, c)
		assert.Equal(t, [][]byte{[]byte("2\n")}, out.Collected, "%s", out.Stderr)
		assert.Equal(t, ".", r.Plain(string(out.Stdout)))
		dirs <- out.Dir
		r.Vouch("a.py")
		return err
	}
	require.NoError(t, reviewWith(t, witness.New("one", examine, nil), witness.New("two", examine, nil)).Err())
	assert.Equal(t, <-dirs, <-dirs)
}

func TestOnlyAWitnessThatVouchesAndEndsWellMakesAPass(t *testing.T) {
	for name, examine := range map[string]func(context.Context, *witness.Review) error{
		"silent": func(context.Context, *witness.Review) error { return nil },
		"absent": func(_ context.Context, r *witness.Review) error { r.Vouch("a.py"); return errors.New("no tool") },
		"escalates": func(ctx context.Context, r *witness.Review) error {
			r.Vouch("a.py")
			r.Report(panel.Finding{Escalates: true})
			return ctx.Err()
		},
	} {
		assert.Equal(t, verify.Escalate, reviewWith(t, witness.New(name, examine, nil)).Outcome, name)
	}
}

func TestTheSandboxShowsTheCheckoutAndItsHistoryAlone(t *testing.T) {
	testrepo.NeedSandbox(t)
	outside := testrepo.Write(t, t.TempDir(), testrepo.Files{"canary": ""})
	examine := func(ctx context.Context, r *witness.Review) error {
		out, err := r.Base.Run(ctx, witness.Shell("git show HEAD:a.py; ls "+outside))
		assert.Equal(t, "1\n", string(out.Stdout), "%s", out.Stderr)
		r.Vouch("a.py")
		return err
	}
	require.NoError(t, reviewWith(t, witness.New("boxed", examine, &witness.Options{Sandbox: true})).Err())
}

func TestAWitnessKeepsItsPathsInAnySeat(t *testing.T) {
	vouchForAll := func(_ context.Context, r *witness.Review) error {
		for _, f := range r.Files {
			r.Vouch(f.Path)
		}
		return nil
	}
	skeptic := witness.New("go", vouchForAll, &witness.Options{Paths: []string{"*.go"}}).Skeptic
	assert.Equal(t, verify.Escalate, reviewWith(t, panel.Seat{Skeptic: skeptic, Witness: true}).Outcome)
}
