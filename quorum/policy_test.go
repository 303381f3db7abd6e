package quorum_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/quorum"
)

func init() { testrepo.SeedProperties() }

// ballots spells votes: Defect, Proven, Clear, clear at Low confidence, Silent, Absent.
var ballots = map[rune]quorum.Vote{
	'D': {Answer: quorum.Defect}, 'P': {Answer: quorum.Defect, Proven: true},
	'C': {Answer: quorum.Clear}, 'L': {Answer: quorum.Clear, Doubtful: true},
	'S': {Answer: quorum.Silent}, 'A': {},
}

func spell(letters string) (votes []quorum.Vote) {
	for _, letter := range letters {
		votes = append(votes, ballots[letter])
	}
	return votes
}

func TestPolicies(t *testing.T) {
	const sustained, rejected, undecided = quorum.Sustained, quorum.Rejected, quorum.Undecided
	for _, c := range []struct {
		policy, votes string
		want          quorum.Result
		final         bool
	}{
		{"2-of-3", "DDA", sustained, true},
		{"2-of-3", "DCS", rejected, true},
		{"2-of-3", "DSA", undecided, false},
		{"2-of-3", "SSA", rejected, true},
		{"2-of-3", "DD", undecided, true},
		{"majority", "DDSS", rejected, true},
		{"majority", "DDDSS", sustained, true},
		{"majority", "", rejected, true},
		{"any-one", "DCC", sustained, true},
		{"any-one", "CCA", undecided, false},
		{"unanimous", "DDD", sustained, true},
		{"unanimous", "DDA", undecided, false},
		{"unanimous", "DAS", rejected, true},
		{"unanimous", "", rejected, true},
		{"refutation-outranks", "PCC", sustained, true},
		{"refutation-outranks", "DDC", sustained, true},
		{"refutation-outranks", "DSS", rejected, true},
		{"refutation-outranks", "DCS", undecided, true},
		{"refutation-outranks", "CCA", undecided, false},
		{"refutation-outranks", "LLL", undecided, true},
		{"refutation-outranks", "LLC", rejected, true},
	} {
		policy, err := quorum.Parse(c.policy)
		require.NoError(t, err)
		d := policy.Decide(spell(c.votes))
		assert.Equal(t, quorum.Decision{Result: c.want, Final: c.final, Why: d.Why}, d, "%s %s", c.policy, c.votes)
		assert.Equal(t, c.policy, policy.String())
	}
}

func TestHalfTheWeightIsNoMajority(t *testing.T) {
	votes := []quorum.Vote{{Answer: quorum.Defect, Weight: 0.1}, {Answer: quorum.Defect, Weight: 0.2}, {Answer: quorum.Clear, Weight: 0.3}}
	assert.Equal(t, quorum.Rejected, quorum.Weighted().Decide(votes).Result)
	votes[2].Weight = 0.29
	assert.Equal(t, quorum.Sustained, quorum.Weighted().Decide(votes).Result)
}

func TestImpossiblePolicies(t *testing.T) {
	for name, want := range map[string]string{"4-of-3": "never be met", "0-of-3": "never be met", "most": "use majority"} {
		_, err := quorum.Parse(name)
		assert.ErrorContains(t, err, want)
	}
	assert.ErrorContains(t, quorum.Check(quorum.KOfN(2, 3), 2), "needs 3 voting seats, and there are 2")
}

func TestDecisionsIgnoreOrderAndOutlastLateVotes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		votes := spell(rapid.StringMatching(`[DPCLSA]{1,7}`).Draw(t, "votes"))
		for i := range votes {
			votes[i].Weight = float64(rapid.IntRange(0, 30).Draw(t, "weight")) / 10
		}
		policy := rapid.SampledFrom([]quorum.Policy{
			quorum.Majority(), quorum.AnyOne(), quorum.Unanimous(), quorum.RefutationOutranks(),
			quorum.KOfN(rapid.IntRange(1, len(votes)).Draw(t, "k"), len(votes)),
		}).Draw(t, "policy")
		d := policy.Decide(votes)

		require.Equal(t, d, policy.Decide(rapid.Permutation(votes).Draw(t, "order")))
		require.True(t, d.Final || d.Result == quorum.Undecided, "a result that may change is no result")

		late := slices.Clone(votes)
		for i, v := range late {
			if v.Answer == quorum.Absent {
				late[i] = spell(rapid.StringMatching(`[DPCLSA]`).Draw(t, "late"))[0]
				late[i].Weight = v.Weight
			}
		}
		if d.Final {
			require.Equal(t, d.Result, policy.Decide(late).Result)
		}
	})
}

func ExampleKOfN() {
	d := quorum.KOfN(2, 3).Decide([]quorum.Vote{{Answer: quorum.Defect}, {Answer: quorum.Silent}, {}})
	fmt.Println(d.Result == quorum.Undecided, "-", d.Why)
	// Output: true - 1 of 3 voted defect, with 1 absent, who could change the result
}

func ExampleOverlaps() {
	for _, o := range quorum.Overlaps([]map[string]quorum.Answer{
		{"owl": quorum.Defect, "hawk": quorum.Defect},
		{"owl": quorum.Defect, "hawk": quorum.Clear},
		{"owl": quorum.Silent, "hawk": quorum.Silent},
		{"owl": quorum.Absent, "hawk": quorum.Defect},
	}) {
		fmt.Printf("%+v %.1f %.1f\n", o, o.SharedCatches(), o.SharedMisses())
	}
	// Output: {A:hawk B:owl Both:1 OnlyA:0 OnlyB:1 Neither:1} 0.5 0.5
}
