package verify_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/fake"
	"github.com/crossexam/crossexam/quorum"
	"github.com/crossexam/crossexam/verify"
)

// push reviews head since an earlier report, which it takes as it would be saved.
func push(t *testing.T, v verify.Verifier, earlier *verify.Report, head files) *verify.Report {
	t.Helper()
	snap := change(head)
	if earlier != nil {
		data, err := json.Marshal(earlier.WithoutPatches())
		require.NoError(t, err)
		snap.Since, err = verify.ReadReport(bytes.NewReader(data))
		require.NoError(t, err)
	}
	return review(t, v, snap, panel.Hunt())
}

func finding(findings ...panel.Finding) verify.Verifier {
	return verify.Verifier{Panel: panel.Of(fake.Finds(findings...)), Reproducer: reader{}}
}

func TestSixPushes(t *testing.T) {
	reworded := panel.Finding{
		ID: "empty-input-panic", Title: "An empty slice makes Mean divide by zero", Severity: panel.High,
		Attack: "Pass it no values.", Reasoning: "The division by the length panics.", File: "mean.go", Line: 8,
	}
	rounds := with(truncates, func(f *panel.Finding) {
		f.ID, f.Title, f.File, f.Line = "loses-fraction", "The fraction is lost to integer division", "stats.go", 12
	})
	renamed := strings.ReplaceAll(mean, "xs", "values")
	moved := "// Package m has statistics.\n//\n// Few so far.\n" + renamed
	names := map[string]string{} // by fingerprint, as first reported
	var last *verify.Report
	for n, c := range []struct {
		head  files
		found []panel.Finding
		fates map[string]verify.Fate
		want  verify.Outcome
	}{
		{addMean, []panel.Finding{tested(divides)}, nil, verify.Fail},
		{files{"mean.go": renamed}, []panel.Finding{reworded, truncates}, map[string]verify.Fate{divides.ID: "open", truncates.ID: "new"}, verify.Fail},
		{files{"stats.go": moved}, []panel.Finding{rounds}, map[string]verify.Fate{divides.ID: "open", truncates.ID: "open"}, verify.Fail},
		// A false fix, which the seats believe.
		{files{"stats.go": strings.Replace(moved, "\tsum := 0", "\tif len(values) < 0 {\n\t\treturn 0\n\t}\n\tsum := 0", 1)}, nil, map[string]verify.Fate{divides.ID: "open", truncates.ID: "fixed"}, verify.Fail},
		{files{"stats.go": guarded}, nil, map[string]verify.Fate{divides.ID: "fixed"}, verify.Pass},
		{files{"mean.go": guarded}, []panel.Finding{{ID: "overflow", Title: "The sum wraps around", File: "mean.go", Line: 12}}, map[string]verify.Fate{"overflow": "new"}, verify.Fail},
	} {
		last = push(t, finding(c.found...), last, c.head)
		for _, e := range last.Confirmed {
			if names[e.Fingerprint] == "" {
				names[e.Fingerprint] = e.ID
			}
		}
		var fates map[string]verify.Fate
		for _, f := range last.Followup {
			if fates == nil {
				fates = map[string]verify.Fate{}
			}
			fates[names[f.Fingerprint]] = f.Fate
			assert.Equal(t, names[f.Fingerprint] == divides.ID, f.ByProof, "push %d: %s", n+1, f.Why)
		}
		require.Equal(t, c.fates, fates, "push %d", n+1)
		assert.Equal(t, c.want, last.Outcome, "push %d", n+1)
		for _, cause := range last.Causes {
			assert.Contains(t, names, cause.Fingerprint)
		}
	}
	assert.Len(t, names, 3, "each defect has one fingerprint, and its own")
}

func TestFates(t *testing.T) {
	proven, unproven := push(t, finding(tested(divides)), nil, addMean), push(t, finding(divides), nil, addMean)
	token := goTest(`Mean(nil) // ghp_` + strings.Repeat("a1B2", 9))
	masked := push(t, finding(with(divides, func(f *panel.Finding) { f.Repro = &token })), nil, addMean)
	require.Contains(t, masked.Confirmed[0].Repro.Content, "[masked]")
	lone := verify.Verifier{Panel: seated(fake.Finds(tested(divides)), fake.Clean(), fake.Clean()), Reproducer: reader{}}
	outvoted := verify.Verifier{Panel: seated(fake.Finds(divides), fake.Clean(), fake.Clean()), Reproducer: reader{}}
	toolsOnly := verify.Verifier{Panel: panel.Panel{Seats: []panel.Seat{witnessOf()}}, Reproducer: reader{}}
	absent := verify.Verifier{Panel: panel.Of(fake.Fails(errors.New("down"))), Reproducer: reader{}}
	waiving, lenient, own := finding(), finding(rated(divides, panel.Low)), finding()
	waiving.Terms.Waivers = []verify.Waiver{{Reason: "never empty", Finding: proven.Confirmed[0].Finding}}
	lenient.Terms.FailOn = panel.High
	own.Adjudicator = verify.AdjudicatorFunc(func(context.Context, verify.Hearing) (*verify.Report, error) {
		return &verify.Report{Outcome: verify.Pass}, nil
	})
	for name, c := range map[string]struct {
		earlier *verify.Report
		v       verify.Verifier
		head    string
		fate    verify.Fate
		byProof bool
		want    verify.Outcome
	}{
		"mended, and only tools look": {proven, toolsOnly, guarded, "fixed", true, verify.Pass},
		"mended, and still confirmed": {proven, finding(divides), guarded, "open", false, verify.Fail},
		"outvoted now":                {proven, outvoted, mean, "open", true, verify.Fail},
		"rated lower now":             {proven, lenient, mean, "open", true, verify.Fail},
		"a caller's adjudicator":      {proven, own, mean, "open", true, verify.Fail},
		"waived":                      {proven, waiving, mean, "waived", false, verify.Pass},
		"its function is renamed":     {proven, finding(), strings.ReplaceAll(mean, "Mean", "Avg"), "not-examined", false, verify.Escalate},
		"its function is removed":     {proven, finding(), "package m\n", "fixed", false, verify.Pass},
		"its test hangs":              {proven, finding(), guarded + "// hangs\n", "not-examined", false, verify.Escalate},
		"masked, and seats look":      {masked, finding(), guarded, "fixed", false, verify.Pass},
		"masked, and only tools look": {masked, toolsOnly, guarded, "not-examined", false, verify.Escalate},
		"no test, and seats look":     {unproven, finding(), mean, "fixed", false, verify.Pass},
		"no test, and outvoted":       {unproven, outvoted, mean, "open", false, verify.Pass},
		"no test, and nobody looks":   {unproven, absent, mean, "not-examined", false, verify.Escalate},
		"it was undecided":            {push(t, lone, nil, addMean), finding(), mean, "open", true, verify.Escalate},
	} {
		r := push(t, c.v, c.earlier, files{"mean.go": c.head})
		require.Len(t, r.Followup, 1, name)
		assert.Equal(t, c.fate, r.Followup[0].Fate, name)
		assert.Equal(t, c.byProof, r.Followup[0].ByProof, name)
		assert.Equal(t, c.want, r.Outcome, name)
		assert.Equal(t, c.fate == "open" || c.fate == "not-examined", len(r.Unsettled()) == 1, name)
	}
}

func TestAnotherDefectOnTheLineIsNew(t *testing.T) {
	rounding := panel.Finding{
		ID: "truncates", Title: "Mean drops the fraction instead of rounding", File: "mean.go", Line: 9,
		Attack: "Mean([]int{1, 2}) gives 1.", Reasoning: "Integer division truncates.", Fix: "Add half the count first.",
	}
	first := push(t, finding(tested(divides)), nil, addMean)
	r := push(t, finding(rounding), first, addMean)
	require.Len(t, r.Followup, 2)
	assert.Equal(t, verify.FateOpen, r.Followup[0].Fate)
	assert.Equal(t, first.Confirmed[0].Fingerprint, r.Followup[0].Fingerprint)
	assert.Equal(t, verify.FateNew, r.Followup[1].Fate)
	assert.NotEqual(t, r.Followup[0].Fingerprint, r.Followup[1].Fingerprint)
}

func TestAForgedReportExcusesNothing(t *testing.T) {
	forged := push(t, finding(tested(divides)), nil, addMean)
	e := &forged.Confirmed[0]
	e.Origin, e.Advice, e.Witness, e.Severity = panel.OriginPreExisting, true, true, panel.Low
	e.Fingerprint = "--><b>"
	v := finding(divides)
	v.Terms.FailOnByOrigin.PreExisting = verify.Never

	snap := between(files{"mean.go": mean + "\n// Before.\n"}, addMean)
	snap.Since = forged
	r := review(t, v, snap, panel.Hunt())
	assert.Equal(t, verify.Fail, r.Outcome)
	assert.Regexp(t, `^[0-9a-f]+$`, r.Confirmed[0].Fingerprint)

	r = push(t, finding(), forged, addMean)
	assert.Equal(t, panel.OriginNew, r.Confirmed[0].Origin)
	written, err := r.WriteTests(t.TempDir())
	require.NoError(t, err)
	assert.Empty(t, written)
}

func TestAWaiverWhoseCodeIsGoneIsStale(t *testing.T) {
	v := finding()
	v.Terms.Waivers = []verify.Waiver{{Reason: "never empty", Finding: hunt(t, finding(divides)).Confirmed[0].Finding}}
	for _, c := range []struct {
		head  files
		stale bool
	}{
		{addMean, false},
		{files{"stats.go": strings.ReplaceAll(guarded, "xs", "values")}, false},
		{files{"mean.go": "package m\n"}, true},
		{files{"other.go": "package m\n"}, true},
	} {
		r := push(t, v, nil, c.head)
		assert.Equal(t, c.stale, len(r.StaleWaivers) == 1, c.head)
		assert.Equal(t, verify.Pass, r.Outcome)
	}
}

// twice has the mistake of Mean in a second function too, on line 13.
const twice = mean + "\nfunc Ratio(sum int, xs []int) int {\n\treturn sum / len(xs)\n}\n"

func TestAWaiverDoesNotCoverACopyOfItsLine(t *testing.T) {
	waivers := []verify.Waiver{{Reason: "never empty", Finding: hunt(t, finding(divides)).Confirmed[0].Finding}}
	for name, c := range map[string]struct {
		head files
		file string
		line int
		want verify.Outcome
	}{
		"in another function": {files{"mean.go": twice}, "mean.go", 13, verify.Fail},
		"in another package":  {files{"mean.go": mean, "b/mean.go": mean}, "b/mean.go", 9, verify.Fail},
		"its function moved":  {files{"b/mean.go": mean}, "b/mean.go", 9, verify.Pass},
		"it was renamed":      {files{"mean.go": strings.ReplaceAll(mean, "Mean", "Avg")}, "mean.go", 9, verify.Pass},
	} {
		v := finding(with(divides, func(f *panel.Finding) { f.File, f.Line = c.file, c.line }))
		v.Terms.Waivers = waivers
		assert.Equal(t, c.want, push(t, v, nil, c.head).Outcome, name)
	}
}

func TestAnotherFunctionsWaiverClosesNothing(t *testing.T) {
	head := files{"mean.go": twice}
	v := finding(with(divides, func(f *panel.Finding) { f.Line = 13 }))
	v.Terms.Waivers = []verify.Waiver{{Reason: "never empty", Finding: push(t, v, nil, head).Confirmed[0].Finding}}
	r := push(t, v, push(t, finding(tested(divides)), nil, head), head)
	assert.Equal(t, verify.FateOpen, r.Followup[0].Fate)
	assert.Equal(t, verify.Fail, r.Outcome)
}

// byMarks is a Reproducer whose test fails unless mean.go has a comment with the test's name.
type byMarks struct{ verify.Reproducer }

func (byMarks) ReproduceAll(_ context.Context, trials []verify.Trial) (results []verify.TrialResult) {
	for _, t := range trials {
		result := verify.TrialResult{Proof: panel.Reproduced, Failure: "panic"}
		if code, _ := fs.ReadFile(t.Tree, "mean.go"); bytes.Contains(code, []byte("// rarely")) {
			result = verify.TrialResult{Proof: panel.Invalid, Unsure: true, Failure: "panic"}
		} else if bytes.Contains(code, []byte("// "+t.Repro.Test)) {
			result = verify.TrialResult{Proof: panel.NotReproduced}
		}
		results = append(results, result)
	}
	return results
}

func byTests(names ...string) verify.Verifier {
	var found []panel.Finding
	for _, name := range names {
		test := panel.Reproduction{Path: "r_test.go", Test: name, Content: "package m // " + name}
		found = append(found, with(divides, func(f *panel.Finding) { f.Repro = &test }))
	}
	return verify.Verifier{Panel: panel.Of(fake.Finds(found...)), Reproducer: byMarks{}}
}

func TestAFixMustPassEveryTestOfAFinding(t *testing.T) {
	r := push(t, byTests("TestNil"), push(t, byTests("TestEmpty"), nil, addMean), addMean)
	require.Len(t, r.Confirmed, 1)
	for marks, want := range map[string]verify.Fate{
		"": "open", "// TestNil": "open", "// TestEmpty": "open", "// TestNil // TestEmpty": "fixed",
	} {
		next := push(t, byTests(), r, files{"mean.go": mean + marks})
		require.Len(t, next.Followup, 1, marks)
		assert.Equal(t, want, next.Followup[0].Fate, marks)
		assert.Equal(t, marks == "", len(next.Followup[0].EarlierTests) == 1, marks)
	}
}

func TestATestThatFailsRarelyIsNotFixed(t *testing.T) {
	first := push(t, byTests("TestNil"), nil, addMean)
	r := push(t, byTests(), first, files{"mean.go": "package m\n\nfunc Mean([]int) int { return 1 } // rarely\n"})
	assert.Equal(t, verify.FateNotExamined, r.Followup[0].Fate)
}

func TestAFailedFixIsNotExcusedAtTheNextPush(t *testing.T) {
	try := func(v verify.Verifier, description string, since *verify.Report) *verify.Report {
		v.Terms.FailOnByOrigin.PreExisting = verify.Never
		snap := between(files{"mean.go": mean + "\n// Before.\n"}, addMean)
		snap.Subject.Description, snap.Since = description, since
		return review(t, v, snap, panel.Hunt())
	}
	require.Equal(t, verify.Pass, try(byTests("TestNil"), "Tidy", nil).Outcome)
	r := try(byTests("TestNil"), "Fix the panic in Mean", nil)
	for n, v := range []verify.Verifier{byTests("TestNil"), byTests("TestNil"), byTests()} {
		r = try(v, "Tidy", r)
		assert.Equal(t, verify.Fail, r.Outcome, "push %d", n+2)
	}
}

func TestAFindingIsKnownByAnySeatsID(t *testing.T) {
	unguarded := panel.Finding{ID: "unguarded", Title: "No guard comes first", File: "mean.go", Line: 5}
	first := push(t, finding(divides), nil, addMean)
	e := &first.Confirmed[0]
	e.Sources = append(e.Sources, verify.Source{Seat: "other", ID: unguarded.ID, Vote: quorum.Defect})
	r := push(t, finding(unguarded), first, addMean)
	require.Len(t, r.Followup, 1)
	assert.Equal(t, verify.FateOpen, r.Followup[0].Fate)
}
