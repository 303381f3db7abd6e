// Package fake provides scripted skeptics and models, for tests that need no
// network, no key and no toolchain.
//
// The constructors cover the usual cases:
//
//	panel.Of(fake.Finds(defect), panel.Correctness, panel.Security)
//
// A [Skeptic] is also a plain literal, whose script can mix replies, prose,
// errors and delays. It records what it was asked.
package fake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/crossexam/crossexam/internal/value/deep"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers"
	"github.com/crossexam/crossexam/quorum"
)

// A Skeptic answers from a script. Each seat that it fills goes through the
// script on its own, so that the seats' timing changes nothing, and the last
// step repeats. It is safe for concurrent use.
type Skeptic struct {
	Script []Step

	mu    sync.Mutex
	asked []panel.Assignment
	calls map[string]int // by seat
}

// A Step is one answer. After Delay, the first of the other fields that is set
// decides it. The zero Step finds nothing, clears every claim and candidate,
// gives every criterion 10, and as a witness vouches for every file.
type Step struct {
	Delay time.Duration // cut short when the context ends

	Panic  string       // panic with this
	Err    error        // fail with this
	Text   string       // answer with this text, which is read as a model's would be
	Reply  *panel.Reply // answer with exactly this
	Refute []int        // refute these claims, counted from 1, and clear the others

	// Findings are reported. Each also refutes every claim, unless Refute is set.
	Findings []panel.Finding
}

// Clean returns a skeptic whose attacks all fail.
func Clean() *Skeptic { return script(Step{}) }

// Finds returns a skeptic that reports the findings. Given claims, it refutes
// each with the first finding.
func Finds(findings ...panel.Finding) *Skeptic { return script(Step{Findings: findings}) }

// Refutes returns a skeptic that refutes the claims with these numbers, from 1, and
// clears the others. If the task has no such claim, it answers with an error.
func Refutes(claim int, more ...int) *Skeptic {
	return script(Step{Refute: append([]int{claim}, more...)})
}

// Says returns a skeptic that answers with each text in turn.
func Says(texts ...string) *Skeptic {
	s := &Skeptic{}
	for _, text := range texts {
		s.Script = append(s.Script, Step{Text: text + "\n"}) // so that an empty text is still a text
	}
	return s
}

// Fails returns a skeptic that answers with err, or with an error of its own if that is nil.
func Fails(err error) *Skeptic {
	return script(Step{Err: cmp.Or(err, errors.New("a scripted failure"))})
}

func script(step Step) *Skeptic { return &Skeptic{Script: []Step{step}} }

// Asked returns the assignments so far, in the order in which they came.
func (s *Skeptic) Asked() []panel.Assignment {
	s.mu.Lock()
	defer s.mu.Unlock()
	return deep.Copy(s.asked)
}

// Attack takes the seat's next step.
func (s *Skeptic) Attack(ctx context.Context, a panel.Assignment) (panel.Reply, error) {
	if len(s.Script) == 0 {
		return panel.Reply{}, errors.New("the fake skeptic has no script")
	}
	step := s.next(a)
	if step.Delay > 0 {
		select {
		case <-ctx.Done():
		case <-time.After(step.Delay):
		}
	}
	switch {
	case ctx.Err() != nil:
		return panel.Reply{}, ctx.Err()
	case step.Panic != "":
		panic(step.Panic)
	case step.Err != nil:
		return panel.Reply{}, step.Err
	case step.Text != "":
		return providers.ParseReply([]byte(step.Text), a.Task)
	case step.Reply != nil:
		return *step.Reply, nil
	}
	for _, claim := range step.Refute {
		if claim < 1 || claim > len(a.Task.Claims) {
			return panel.Reply{}, fmt.Errorf("the script refutes claim %d, and the task has %d, counted from 1",
				claim, len(a.Task.Claims))
		}
	}
	return step.answer(a), nil
}

func (s *Skeptic) next(a panel.Assignment) Step {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.calls == nil {
		s.calls = map[string]int{}
	}
	a.Spend = nil
	s.asked = append(s.asked, a)
	s.calls[a.Seat]++
	return deep.Copy(s.Script[min(s.calls[a.Seat], len(s.Script))-1])
}

func (step Step) answer(a panel.Assignment) panel.Reply {
	const attack = "A scripted attack."
	reply := panel.Reply{FailedAttacks: []string{attack}}
	for _, f := range a.Subject.Files {
		reply.Examined = append(reply.Examined, f.Path)
	}
	for i := range a.Task.Claims {
		verdict := panel.Verdict{
			Claim: i + 1, Answer: quorum.Clear, Case: panel.Finding{Attack: attack, Confidence: panel.High},
		}
		if slices.Contains(step.Refute, i+1) || len(step.Refute) == 0 && len(step.Findings) > 0 {
			verdict.Answer = quorum.Defect
			if len(step.Findings) > 0 {
				verdict.Case = step.Findings[0]
			}
		}
		reply.Verdicts = append(reply.Verdicts, verdict)
	}
	if len(a.Task.Claims) == 0 {
		reply.Findings = step.Findings
	}
	for _, c := range a.Task.Candidates {
		if !slices.ContainsFunc(step.Findings, func(f panel.Finding) bool { return f.ID == c.ID }) {
			c.Cleared, c.Attack = true, attack
			reply.Findings = append(reply.Findings, c)
		}
	}
	for _, c := range a.Task.Criteria {
		reply.Scores = append(reply.Scores, panel.Score{Criterion: c.Name, Value: 10, Details: attack})
	}
	return reply
}
