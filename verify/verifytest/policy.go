package verifytest

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/quorum"
)

// Policy checks that p keeps the contract of [quorum.Policy]. It tries every way
// that up to four equal voters can vote, and a fixed sample of panels of up to
// fifteen with mixed weights, less the sizes that p's Check method refuses.
func Policy(t testing.TB, p quorum.Policy) {
	t.Helper()
	all := slices.DeleteFunc(polls(), func(votes []quorum.Vote) bool { return quorum.Check(p, len(votes)) != nil })
	decide := func(votes []quorum.Vote) quorum.Decision { return p.Decide(slices.Clone(votes)) }
	always := func(f func([]quorum.Vote) error) func() error {
		return func() error {
			return each(all, func(votes []quorum.Vote) error {
				if err := f(votes); err != nil {
					return fmt.Errorf("with the votes %+v: %w", votes, err)
				}
				return nil
			})
		}
	}
	enforce(t, "a Policy",
		rule{"have a name, and suit some panel", func() error {
			if strings.TrimSpace(p.String()) == "" || len(all) == 0 {
				return errors.New("its String is blank, or its Check refuses every panel of up to fifteen voters")
			}
			return nil
		}},
		rule{"sustain nothing with no votes", func() error {
			if d := p.Decide(nil); d.Result == quorum.Sustained {
				return fmt.Errorf("it decided %+v", d)
			}
			return nil
		}},
		rule{"leave the votes unchanged", always(func(votes []quorum.Vote) error {
			given := slices.Clone(votes)
			if p.Decide(given); !slices.Equal(votes, given) {
				return fmt.Errorf("they became %+v", given)
			}
			return nil
		})},
		rule{"not depend on the order of the votes", always(func(votes []quorum.Vote) error {
			return anyOrder(decide, votes)
		})},
		rule{"stay undecided while absent voters could change the result", always(func(votes []quorum.Vote) error {
			return stands(decide, votes)
		})},
		rule{"decide alike each time, also concurrently", func() error {
			return repeatable(all[max(len(all)-16, 0):], decide)
		}},
	)
}

// answers are all that a voter who is present can say.
func answers() []quorum.Vote {
	return []quorum.Vote{
		{Answer: quorum.Silent}, {Answer: quorum.Clear}, {Answer: quorum.Clear, Doubtful: true},
		{Answer: quorum.Defect, Severity: int(panel.Low)},
		{Answer: quorum.Defect, Severity: int(panel.Critical), Proven: true},
	}
}

func polls() [][]quorum.Vote {
	kinds := append(answers(), quorum.Vote{})
	all := [][]quorum.Vote{nil}
	for i := 0; len(all[i]) < 4; i++ {
		for _, v := range kinds {
			all = append(all, append(slices.Clone(all[i]), v))
		}
	}
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 450 {
		votes := make([]quorum.Vote, 1+i%15)
		for j := range votes {
			votes[j] = kinds[random.IntN(len(kinds))]
			votes[j].Voter = fmt.Sprint("seat-", j+1)
			votes[j].Weight = float64(random.IntN(5)) / 2
		}
		all = append(all, votes)
	}
	return all[1:]
}

func anyOrder(decide func([]quorum.Vote) quorum.Decision, votes []quorum.Vote) error {
	want := decide(votes)
	for i := range votes {
		other := slices.Clone(votes)
		other[0], other[i] = other[i], other[0]
		if got := decide(other); got.Result != want.Result || got.Final != want.Final {
			return fmt.Errorf("it decided %+v, but %+v with votes 1 and %d swapped", want, got, i+1)
		}
	}
	return nil
}

// stands checks a result, or a final decision, against absent voters who answer one after another.
func stands(decide func([]quorum.Vote) quorum.Decision, votes []quorum.Vote) error {
	d := decide(votes)
	if d.Result == quorum.Undecided && !d.Final {
		return nil
	}
	return each(answers(), func(answer quorum.Vote) error {
		later := slices.Clone(votes)
		for i, v := range votes {
			if v.Answer != quorum.Absent {
				continue
			}
			answer.Voter = v.Voter
			answer.Weight = v.Weight
			later[i] = answer
			if got := decide(later); got.Result != d.Result {
				return fmt.Errorf("it decided %+v, but %+v once the votes were %+v", d, got, later)
			}
		}
		return nil
	})
}
