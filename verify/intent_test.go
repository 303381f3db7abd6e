package verify_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/fake"
	"github.com/crossexam/crossexam/verify"
)

var difference = panel.Finding{
	ID: "output-changed-Mean", Rule: "output-changed", Title: "Mean behaves differently", File: "mean.go", Line: 9,
	Severity: panel.Low, Suspected: true, Refer: true, Evidence: "Mean(nil)",
	Repro: &panel.Reproduction{Path: "made_test.go", Content: "package m\n"},
}

func witnessOf(findings ...panel.Finding) panel.Seat {
	reply := &panel.Reply{Findings: findings, Examined: []string{"mean.go"}}
	return panel.Seat{Name: "tool", Witness: true, Skeptic: &fake.Skeptic{Script: []fake.Step{{Reply: reply}}}}
}

func TestVotersRuleOnADifferenceAfterTheirHunt(t *testing.T) {
	unintended := with(divides, func(f *panel.Finding) { f.ID = difference.ID })
	for objectors, want := range []verify.Outcome{verify.Pass, verify.Pass, verify.Fail, verify.Fail} {
		p := panel.Panel{Seats: []panel.Seat{witnessOf(difference)}}
		var voter *fake.Skeptic
		for i := range 3 {
			if voter = fake.Clean(); i < objectors {
				voter = &fake.Skeptic{Script: []fake.Step{{}, {Findings: []panel.Finding{unintended}}}}
			}
			p = p.With(panel.Seat{Skeptic: voter})
		}

		report, err := verify.Verifier{Panel: p}.Review(t.Context(), change(addMean), panel.Task{})

		require.NoError(t, err)
		assert.Equal(t, want, report.Outcome, "%d of 3 object", objectors)
		require.Len(t, voter.Asked(), 2)
		assert.Empty(t, voter.Asked()[0].Task.Candidates, "the hunt is their own")
		assert.Equal(t, difference.Evidence, voter.Asked()[1].Task.Candidates[0].Evidence)
		listed := slices.Concat(report.Confirmed, report.Unconfirmed)
		require.Len(t, listed, 1)
		assert.Equal(t, difference.Repro, listed[0].Repro)
		assert.Equal(t, want == verify.Fail, listed[0].Severity == panel.High, "the voters judge its severity")
	}
}

func TestAnAnswerOnADifferenceFallsWithItsWitness(t *testing.T) {
	unintended := with(divides, func(f *panel.Finding) { f.ID = difference.ID })
	voter := &fake.Skeptic{Script: []fake.Step{{}, {Findings: []panel.Finding{unintended}}}}
	var hearing verify.Hearing
	v := verify.Verifier{Panel: panel.Of(voter).With(witnessOf(difference))}
	v.Adjudicator = verify.AdjudicatorFunc(func(ctx context.Context, h verify.Hearing) (*verify.Report, error) {
		hearing = h
		return verify.Adjudicate(ctx, h)
	})
	report, err := v.Review(t.Context(), change(addMean), panel.Task{})
	require.NoError(t, err)
	require.Equal(t, verify.Fail, report.Outcome)

	hearing.Ballots = slices.DeleteFunc(hearing.Ballots, func(b panel.Ballot) bool { return b.Witness })
	report, err = verify.Adjudicate(t.Context(), hearing)
	require.NoError(t, err)
	assert.Equal(t, verify.Pass, report.Outcome, "nobody would have asked the voter")
}

func TestANoteIsNotPutToVotersUnlessItAsks(t *testing.T) {
	voter := fake.Clean()
	pinned := with(difference, func(f *panel.Finding) { f.Refer = false })
	p := panel.Panel{Seats: []panel.Seat{witnessOf(pinned), {Skeptic: voter}}}

	report, err := verify.Verifier{Panel: p}.Review(t.Context(), change(addMean), panel.Task{})

	require.NoError(t, err)
	assert.Len(t, voter.Asked(), 1)
	assert.Len(t, report.Unconfirmed, 1)
}

func TestWriteTestsAddsOnlyNewTestsOfWitnesses(t *testing.T) {
	at := func(path string, witness bool) verify.Entry {
		repro := &panel.Reproduction{Path: path, Content: "package m\n"}
		e := verify.Entry{Finding: panel.Finding{ID: path, Repro: repro}}
		e.Witness = witness
		return e
	}
	root := testrepo.Write(t, filepath.Join(t.TempDir(), "tree"), files{"mine_test.go": "mine", "same_test.go": "package m\n"})
	report := &verify.Report{Unconfirmed: []verify.Entry{
		at("new_test.go", true), at("mine_test.go", true), at("same_test.go", true),
		at("voter_test.go", false), at("code.go", true), at("../out_test.go", true),
	}}

	written, err := report.WriteTests(root)

	assert.Equal(t, []string{"new_test.go"}, written)
	assert.ErrorIs(t, err, os.ErrExist)
	assert.NotContains(t, err.Error(), "same_test.go")
	assert.Equal(t, files{"new_test.go": "package m\n", "mine_test.go": "mine", "same_test.go": "package m\n"}, testrepo.Contents(t, root))
	assert.NoFileExists(t, filepath.Join(root, "..", "out_test.go"))
}
