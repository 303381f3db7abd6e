package verify_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/fake"
	"github.com/crossexam/crossexam/quorum"
	"github.com/crossexam/crossexam/verify"
)

// steps spell a seat's answer: Defect, Proven defect, Guess, Clear, clear at Low confidence, Silent, Absent.
var steps = map[rune]fake.Step{
	'D': finds(divides),
	'P': finds(with(divides, func(f *panel.Finding) { f.Proof = panel.Stated })),
	'G': finds(with(divides, func(f *panel.Finding) { f.File = "average.go" })),
	'C': finds(with(divides, func(f *panel.Finding) { f.Cleared = true })),
	'L': {Reply: &panel.Reply{Verdicts: []panel.Verdict{{Claim: 1, Answer: quorum.Clear, Case: panel.Finding{Attack: "nil", Confidence: panel.Low}}}}},
	'S': {},
	'A': {Err: errors.New("unreachable")},
}

// voting seats one voter for each letter. Letters after a slash are what fresh seats say.
func voting(t testing.TB, policy, letters string) verify.Verifier {
	first, fresh, _ := strings.Cut(letters, "/")
	var v verify.Verifier
	for i, letter := range first {
		s := script(steps[letter])
		if fresh != "" {
			s.Script = append(s.Script, steps[rune(fresh[i])])
		}
		v.Panel = v.Panel.With(panel.Seat{Skeptic: s})
	}
	var err error
	v.Policy, err = quorum.Parse(policy)
	require.NoError(t, err)
	return v
}

func listedAs(r *verify.Report) string {
	switch {
	case len(r.Confirmed)+len(r.Unconfirmed)+len(r.Dismissed) > 1:
		return "several"
	case len(r.Confirmed) > 0:
		return "confirmed"
	case len(r.Unconfirmed) > 0 && r.Unconfirmed[0].Undecided:
		return "undecided"
	case len(r.Unconfirmed) > 0:
		return "unconfirmed"
	case len(r.Dismissed) > 0:
		return "dismissed"
	}
	return "nothing"
}

func table(t *testing.T, rows string, got func(policy, letters string) string) {
	for row := range strings.Lines(strings.TrimSpace(rows)) {
		fields := strings.Fields(row)
		assert.Equal(t, strings.Join(fields[2:], " "), got(fields[0], fields[1]), "%s %s", fields[0], fields[1])
	}
}

func TestHunts(t *testing.T) {
	table(t, `
		2-of-3              DDS     fail confirmed
		2-of-3              DDA     fail confirmed
		2-of-3              PSS     pass unconfirmed
		2-of-3              CSS     pass dismissed
		2-of-3              DSA     escalate undecided
		2-of-3              SSA     pass nothing
		2-of-3              SAA     escalate nothing
		2-of-3              GSS     pass unconfirmed
		2-of-3              GGS     escalate undecided
		2-of-3              GSA     escalate undecided
		majority            DDSS    pass unconfirmed
		majority            SA      escalate nothing
		any-one             DCC     fail confirmed
		any-one             SSA     escalate nothing
		any-one             GSS     escalate undecided
		unanimous           DDS     pass unconfirmed
		unanimous           SAA     escalate nothing
		refutation-outranks PCC     fail confirmed
		refutation-outranks DSS     pass unconfirmed
		refutation-outranks DCS     escalate undecided
		refutation-outranks DCS/CCC pass dismissed
		refutation-outranks DCS/DDC fail confirmed
		refutation-outranks DCS/ACC escalate undecided
	`, func(policy, letters string) string {
		r := hunt(t, voting(t, policy, letters))
		return fmt.Sprint(r.Outcome, " ", listedAs(r))
	})
}

func TestClaims(t *testing.T) {
	table(t, `
		2-of-3              DDS     fail
		2-of-3              DSS     pass
		2-of-3              DSA     escalate
		2-of-3              SSA     pass
		unanimous           DDS     escalate
		refutation-outranks PSS     fail
		refutation-outranks LLL     escalate
		refutation-outranks DSS     escalate
		refutation-outranks DSS/SSS pass
		refutation-outranks DSS/SPS fail
	`, func(policy, letters string) string {
		r := review(t, voting(t, policy, letters), change(addMean), panel.Refute("Mean handles an empty slice"))
		lists := map[verify.Outcome][]verify.Ruling{verify.Fail: r.FailedClaims, verify.Pass: r.HeldClaims, verify.Escalate: r.UndecidedClaims}
		assert.Len(t, lists[r.Outcome], 1)
		return string(r.Outcome)
	})
}

func TestCrossExamination(t *testing.T) {
	table(t, `
		2-of-3 DSS/DDC fail confirmed
		2-of-3 DSS/CCC pass dismissed
		2-of-3 PSS/CDC fail confirmed
		2-of-3 DSS/AAA pass unconfirmed
		2-of-3 DSS/ADC fail confirmed
	`, func(policy, letters string) string {
		v := voting(t, policy, letters)
		v.Terms.CrossExamine = true
		r := hunt(t, v)
		asked := v.Panel.Seats[1].Skeptic.(*fake.Skeptic).Asked()
		require.Len(t, asked, 2)
		assert.True(t, asked[1].Referral)
		assert.Equal(t, divides.Title, asked[1].Task.Candidates[0].Title)
		assert.Empty(t, asked[1].Task.Candidates[0].Reasoning, "a fresh seat gets no reasoning")
		return fmt.Sprint(r.Outcome, " ", listedAs(r))
	})
}

func TestCandidates(t *testing.T) {
	candidate := panel.Check(rated(divides, panel.Critical))
	check := func(s panel.Skeptic) *verify.Report {
		return review(t, verify.Verifier{Panel: seated(s, s, s)}, change(addMean), candidate)
	}

	r := check(fake.Finds(panel.Finding{ID: divides.ID, Severity: panel.High, Reasoning: "Only for empty input."}))
	assert.Equal(t, []verify.Calibration{{ID: divides.ID, Claimed: panel.Critical, Corrected: panel.High, Why: "Only for empty input."}}, r.Calibration)
	assert.Equal(t, 9, r.Confirmed[0].Line, "a ruling takes the candidate's place")
	assert.True(t, strings.HasPrefix(r.Headline, "Severity corrected"), r.Headline)

	r = check(script(fake.Step{Reply: &panel.Reply{Findings: []panel.Finding{with(divides, func(f *panel.Finding) { f.ID = "own-words" })}}}))
	assert.Equal(t, "confirmed", listedAs(r))

	assert.Equal(t, "dismissed", listedAs(check(fake.Clean())))
	assert.Equal(t, verify.Escalate, check(script(fake.Step{Reply: &panel.Reply{FailedAttacks: []string{"Other things."}}})).Outcome)
}

func TestCalibration(t *testing.T) {
	const low, medium, high, critical = panel.Low, panel.Medium, panel.High, panel.Critical
	for want, given := range map[panel.Level][]panel.Level{
		high: {critical, high, high}, critical: {medium, critical}, medium: {low, low, medium, high, critical}, low: {low, low, critical},
	} {
		var v verify.Verifier
		for _, level := range given {
			v.Panel = v.Panel.With(panel.Seat{Skeptic: fake.Finds(rated(divides, level))})
		}
		assert.Equal(t, want, hunt(t, v).Confirmed[0].Severity, given)
	}
}

func TestFailOn(t *testing.T) {
	low, high := fake.Finds(rated(divides, panel.Low)), fake.Finds(divides)
	absent, terms := fake.Fails(errors.New("down")), verify.Terms{FailOn: panel.High}
	assert.Equal(t, verify.Pass, hunt(t, verify.Verifier{Panel: seated(low, low, absent), Terms: terms}).Outcome)
	assert.Equal(t, verify.Fail, hunt(t, verify.Verifier{Panel: seated(low, high, fake.Clean()), Terms: terms}).Outcome)
	r := hunt(t, verify.Verifier{Panel: seated(low, low, high, absent), Policy: quorum.KOfN(2, 4), Terms: terms})
	assert.Equal(t, []string{"absent seats could lift divide-by-zero to high"}, r.Reasons)
}

func TestOneSeatHasOneVoteAndTwoDefectsStayTwo(t *testing.T) {
	r := hunt(t, verify.Verifier{Panel: seated(fake.Finds(divides, divides), fake.Finds(truncates), fake.Clean())})
	assert.Equal(t, []string{divides.ID, truncates.ID}, ids(r.Unconfirmed))
	assert.Len(t, r.Unconfirmed[0].Sources, 2)
	assert.NotEqual(t, r.Unconfirmed[0].Fingerprint, r.Unconfirmed[1].Fingerprint)

	sameLine := func(a, b panel.Finding) float64 { return map[bool]float64{true: 1}[a.Line == b.Line] }
	r = hunt(t, verify.Verifier{Panel: seated(fake.Finds(divides), fake.Finds(truncates)), Terms: verify.Terms{Likeness: sameLine}})
	assert.Len(t, r.Confirmed, 1)
}

func TestAModelThatCouldRunNothingProvesNothing(t *testing.T) {
	v := voting(t, "refutation-outranks", "SSS")
	v.Panel.Seats[0].Skeptic = script(fake.Step{Reply: &panel.Reply{Findings: steps['P'].Findings, ReadOnly: true}})
	assert.Equal(t, "unconfirmed", listedAs(hunt(t, v)))
}

func TestSeatsVoteOnlyOnTheirPaths(t *testing.T) {
	web := panel.Seat{Skeptic: fake.Clean(), Paths: []string{"web/**"}}
	p := panel.Panel{}.With(web, web, panel.Seat{Skeptic: fake.Finds(divides), Paths: []string{"*.go"}})
	snap := change(addMean, files{"web/a.ts": "a\n"})
	assert.Equal(t, verify.Fail, review(t, verify.Verifier{Panel: p}, snap, panel.Hunt()).Outcome, "seats that never saw it cannot outvote it")

	p.Seats[2].Skeptic = fake.Clean()
	assert.Equal(t, verify.Escalate, review(t, verify.Verifier{Panel: p, Policy: quorum.KOfN(2, 3)}, snap, panel.Hunt()).Outcome, "one seat can never make 2-of-3")
}

func TestCritics(t *testing.T) {
	table(t, `
		unanimous SSS pass nothing
		unanimous DSS fail confirmed
		unanimous SSA escalate nothing
		unanimous GSS escalate undecided
		unanimous SSD pass unconfirmed
		majority  DSS pass unconfirmed
		majority  DDS fail confirmed
		majority  DS  fail confirmed
	`, func(consensus, letters string) string {
		v := voting(t, consensus, letters)
		v.Terms.Consensus, v.Policy = v.Policy, nil
		for i := range v.Panel.Seats {
			v.Panel.Seats[i].Veto = []panel.Level{panel.Low, panel.Low, panel.Critical}[i]
		}
		r := hunt(t, v)
		assert.Len(t, r.Critics, len(letters))
		return fmt.Sprint(r.Outcome, " ", listedAs(r))
	})
}

func TestEarlyStop(t *testing.T) {
	asked := func(v verify.Verifier, veto panel.Level, task panel.Task) (calls int) {
		v.EarlyStop, v.Panel.Parallel = true, 1
		for i := range v.Panel.Seats {
			v.Panel.Seats[i].Veto = veto
		}
		for _, seat := range review(t, v, change(addMean), task).Seats {
			calls += seat.Attempts
		}
		return calls
	}
	assert.Equal(t, 2, asked(voting(t, "majority", "DDS"), 0, panel.Refute("x")))
	assert.Equal(t, 2, asked(voting(t, "majority", "SSD"), 0, panel.Refute("x")))
	assert.Equal(t, 3, asked(voting(t, "majority", "DDS"), 0, panel.Hunt()), "a further hunter may find something else")
	assert.Equal(t, 1, asked(voting(t, "majority", "DSS"), panel.Low, panel.Hunt()))
	assert.Equal(t, 3, asked(voting(t, "majority", "GSS"), panel.Low, panel.Hunt()), "a guess is no veto")
}

func TestTheLowestScoreCounts(t *testing.T) {
	scoring := func(n int) panel.Skeptic {
		return script(fake.Step{Reply: &panel.Reply{Scores: []panel.Score{{Criterion: "fast", Value: n, Details: fmt.Sprint("gave ", n)}}}})
	}
	rate := func(s ...panel.Skeptic) *verify.Report {
		return review(t, verify.Verifier{Panel: seated(s...)}, change(addMean), panel.Rate(contract.Criterion{Name: "fast"}))
	}
	assert.Equal(t, verify.Pass, rate(scoring(7), scoring(10)).Outcome)
	r := rate(scoring(10), scoring(6), scoring(10))
	assert.Equal(t, verify.Fail, r.Outcome)
	assert.Equal(t, "gave 6", r.Scores[0].Details)
	r = rate(scoring(10), scoring(10), scoring(11))
	assert.Equal(t, verify.Escalate, r.Outcome)
	assert.False(t, r.Scores[0].Passed())
}

func TestWitnesses(t *testing.T) {
	proved := with(divides, func(f *panel.Finding) { f.Rule = "r" })
	suspected := with(proved, func(f *panel.Finding) { f.Suspected = true })
	for _, c := range []struct {
		skeptic panel.Skeptic
		action  verify.Action
		want    string
	}{
		{fake.Finds(proved), "", "fail confirmed"},
		{fake.Finds(proved), verify.ActionOff, "pass dismissed"},
		{fake.Finds(proved), verify.ActionNote, "pass unconfirmed"},
		{fake.Finds(suspected), "", "pass unconfirmed"},
		{fake.Finds(suspected), verify.ActionEscalate, "escalate undecided"},
		{fake.Finds(suspected), verify.ActionFail, "fail confirmed"},
		{fake.Fails(errors.New("down")), "", "escalate nothing"},
	} {
		v := voting(t, "2-of-3", "SSS")
		v.Panel = v.Panel.With(panel.Seat{Skeptic: c.skeptic, Witness: true})
		if c.action != "" {
			v.Terms.Actions = map[string]verify.Action{"r": c.action}
		}
		r := hunt(t, v)
		assert.Equal(t, c.want, fmt.Sprint(r.Outcome, " ", listedAs(r)))
	}
}

func TestWhatNobodyExaminedDoesNotPass(t *testing.T) {
	goOnly := script(fake.Step{Reply: &panel.Reply{Examined: []string{"mean.go"}}})
	v := verify.Verifier{Panel: panel.Panel{}.With(panel.Seat{Skeptic: goOnly, Witness: true})}
	harmless := files{"README.md": "a\n", "ci.yml": "a: 1\n", "logo.png": "\x00\x01", "go.sum": "x\n", "testdata/in.go": "x\n"}

	r := review(t, v, change(addMean, harmless), panel.Hunt())
	assert.Equal(t, verify.Pass, r.Outcome)
	assert.Len(t, r.Unexamined, len(harmless))
	assert.Contains(t, r.Headline, "its logic was not reviewed")

	for name, text := range map[string]string{
		"app.ts": "a\n", "hidden.py": "\x00", "run": "#!/bin/sh\n", "odd.xyz": "a\n", "TODO.xyz": "a\n",
		"Owners.xyz": "a\n", "nul.xyz": "//\x00\nrunThis()\n",
		"gen.go": "// Code generated by hand. DO NOT EDIT.\npackage m\n",
	} {
		assert.Equal(t, verify.Escalate, review(t, v, change(addMean, files{name: text}), panel.Hunt()).Outcome, name)
	}
	assert.Len(t, review(t, v, change(addMean), panel.Refute("It works")).UndecidedClaims, 1, "a witness cannot judge prose")
}
