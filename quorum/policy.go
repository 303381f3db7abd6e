package quorum

import (
	"fmt"
	"strconv"
	"strings"
)

// A Policy decides whether votes sustain a defect.
//
// Decide gets one vote for each declared voter. It must be safe for concurrent
// use, must neither keep nor change the slice, and must not depend on its order.
// With no votes nothing is sustained. While the absent voters could change the
// result it is [Undecided], and a final decision stands whatever they answer.
// String names the policy in reports. The suite verifytest.Policy checks all this.
//
// A policy can also be a [Checker].
type Policy interface {
	Decide([]Vote) Decision
	String() string
}

// A Checker is a [Policy] that suits only some numbers of voters, and refuses the others.
type Checker interface {
	Check(voters int) error
}

// Check reports whether p can be applied to that many voters.
func Check(p Policy, voters int) error {
	if c, ok := p.(Checker); ok {
		return c.Check(voters)
	}
	return nil
}

// OnlyCounts reports whether p is a built-in policy that goes by the count
// alone, so that its Why adds nothing to the numbers of the votes.
func OnlyCounts(p Policy) bool {
	switch p.(type) {
	case kOfN, majority, anyOne, unanimous:
		return true
	}
	return false
}

// Approval puts the opposite question to a policy: whether enough voters cleared
// a thing for it to stand. It is Sustained if p would sustain a defect on as many
// votes as there are for Clear, so [Unanimous] lets any one voter object.
func Approval(p Policy, votes []Vote) Result {
	opposite := map[Answer]Answer{Clear: Defect, Defect: Clear, Silent: Silent}
	mirrored := make([]Vote, len(votes))
	for i, v := range votes {
		mirrored[i] = Vote{Voter: v.Voter, Answer: opposite[v.Answer], Weight: v.Weight}
	}
	return p.Decide(mirrored).Result
}

// Parse returns the built-in policy whose String is name, such as "majority" or "2-of-3".
func Parse(name string) (Policy, error) {
	want := strings.ToLower(strings.TrimSpace(name))
	for _, p := range []Policy{Majority(), Weighted(), AnyOne(), Unanimous(), RefutationOutranks()} {
		if p.String() == want {
			return p, nil
		}
	}
	left, right, _ := strings.Cut(want, "-of-")
	k, errK := strconv.Atoi(left)
	n, errN := strconv.Atoi(right)
	if errK != nil || errN != nil {
		return nil, fmt.Errorf("unknown policy %q: use majority, weighted, any-one, unanimous, "+
			"refutation-outranks, or K-of-N such as 2-of-3", name)
	}
	if err := Check(KOfN(k, n), n); err != nil {
		return nil, err
	}
	return KOfN(k, n), nil
}

// KOfN sustains a defect when k of exactly n voters vote for it.
// Given another number of votes it is undecided.
func KOfN(k, n int) Policy { return kOfN{k, n} }

// Majority sustains a defect whose voters hold more than half of the weight.
func Majority() Policy { return majority("majority") }

// Weighted is [Majority], under a name that tells readers that weights differ.
func Weighted() Policy { return majority("weighted") }

// AnyOne sustains a defect on one vote.
func AnyOne() Policy { return anyOne{} }

// Unanimous sustains a defect only when every voter votes for it.
func Unanimous() Policy { return unanimous{} }

// RefutationOutranks sustains a defect on one proven vote, or by majority.
// It leaves undecided an unproven minority that another voter clears, and a
// question that was cleared only doubtfully.
func RefutationOutranks() Policy { return outranks{} }

type kOfN struct{ k, n int }

func (p kOfN) String() string { return fmt.Sprintf("%d-of-%d", p.k, p.n) }

func (p kOfN) Check(voters int) error {
	switch {
	case p.k < 1 || p.k > p.n:
		return fmt.Errorf("policy %s can never be met: K must be between 1 and N", p)
	case voters != p.n:
		return fmt.Errorf("policy %s needs %d voting seats, and there are %d: change the seats, or use majority",
			p, p.n, voters)
	}
	return nil
}

func (p kOfN) Decide(votes []Vote) Decision {
	if err := p.Check(len(votes)); err != nil {
		return Decision{Final: true, Why: err.Error()}
	}
	t := count(votes)
	return t.decide(t.defect.n, t.absent.n, int64(p.k))
}

type majority string

func (p majority) String() string { return string(p) }

func (majority) Decide(votes []Vote) Decision {
	t := count(votes)
	return t.decide(t.defect.weight, t.absent.weight, t.all.weight/2+1)
}

type anyOne struct{}

func (anyOne) String() string { return "any-one" }

func (anyOne) Decide(votes []Vote) Decision {
	t := count(votes)
	return t.decide(t.defect.n, t.absent.n, 1)
}

type unanimous struct{}

func (unanimous) String() string { return "unanimous" }

func (unanimous) Decide(votes []Vote) Decision {
	t := count(votes)
	return t.decide(t.defect.n, t.absent.n, max(t.all.n, 1))
}

type outranks struct{}

func (outranks) String() string { return "refutation-outranks" }

func (outranks) Decide(votes []Vote) Decision {
	t, byMajority := count(votes), Majority().Decide(votes)
	switch {
	case t.proven.n > 0:
		return Decision{Result: Sustained, Final: true, Why: "a proven refutation outranks the other votes"}
	case byMajority.Result == Sustained:
		return byMajority
	case t.absent.n > 0:
		return Decision{Why: t.String() + ", and one proven refutation would decide it"}
	case t.defect.n > 0 && t.clear.n > 0:
		return Decision{Final: true, Why: fmt.Sprintf("split: %s without proof, and %d cleared it", t, t.clear.n)}
	case t.clear.n > 0 && t.clear.n == t.doubtful.n:
		return Decision{Final: true, Why: "cleared only at low confidence"}
	}
	return byMajority
}

// decide compares what a defect has, and could still get, with what it needs.
func (t tally) decide(has, open, needs int64) Decision {
	switch {
	case has >= needs:
		return Decision{Result: Sustained, Final: true, Why: t.String()}
	case has+open >= needs:
		return Decision{Why: t.String() + ", who could change the result"}
	}
	return Decision{Result: Rejected, Final: true, Why: t.String()}
}

func (t tally) String() string {
	text := fmt.Sprintf("%d of %d voted defect", t.defect.n, t.all.n)
	if t.absent.n > 0 {
		text += fmt.Sprintf(", with %d absent", t.absent.n)
	}
	return text
}
