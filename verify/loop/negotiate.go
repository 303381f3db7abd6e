package loop

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/crossexam/crossexam/internal/repo/diff"
	"github.com/crossexam/crossexam/internal/repo/tree"
	"github.com/crossexam/crossexam/internal/secret"
	"github.com/crossexam/crossexam/internal/value/deep"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/verify"
)

const (
	maxProposals = 3
	planFile     = "crossexam-plan.md" // in the copy of the tree that the plan's reviewers get
)

// negotiate asks the planner for one proposal.
func (s *Session) negotiate(ctx context.Context) error {
	st := s.st
	files, err := s.workingTree(ctx)
	if err != nil {
		return err
	}
	b := Briefing{
		Goal: st.Goal, Rules: s.rules(), Tree: files.FS(),
		Previous: s.terms(), Objections: slices.Clone(st.Objections),
	}
	for _, seat := range asVoters(s.loop.Verifier, nil).Panel.Seats {
		b.Critics = append(b.Critics, seat.Name)
	}
	started := time.Now()
	p, err := s.loop.Planner.Propose(ctx, b)
	s.spend("planner", false, p.Usage, time.Since(started))
	if err != nil && !errors.Is(err, panel.ErrUnreadable) {
		return fmt.Errorf("the planner: %w", err)
	}
	p = secret.Scrub(p)
	if err == nil {
		err = p.Contract.ValidateNegotiated()
	}
	if err == nil {
		if err := s.store.writeJSON(contractFile, p.Contract); err != nil {
			return err
		}
	}
	st.Proposals++
	st.Contract, st.Scope, st.Files = p.Contract, p.Scope, p.Files
	s.owe("planner", 0, nil, Work{Account: p.Scope, Usage: p.Usage}, time.Since(started))
	if err == nil {
		st.Next, st.Objections = ReviewPlan, nil
		return nil
	}
	st.Objections = strings.Split(err.Error(), "\n")
	if st.Proposals >= maxProposals {
		st.end(escalated, fmt.Sprintf("no contract was agreed in %d proposals: %s",
			maxProposals, strings.Join(st.Objections, "; ")))
	}
	return nil
}

// reviewPlan has the seats attack the proposal, with the code at hand.
func (s *Session) reviewPlan(ctx context.Context) error {
	st, v := s.st, asVoters(s.loop.Verifier, panel.Plan)
	if len(v.Panel.Seats) == 0 {
		st.Next, st.Objections = Approve, []string{"no seat can review a plan"}
		return nil
	}
	files, err := s.workingTree(ctx)
	if err != nil {
		return err
	}
	text := []byte(Plan{Goal: st.Goal, Scope: st.Scope, Files: st.Files, Contract: st.Contract}.work())
	files[planFile] = tree.Of(tree.File, text)
	snap := &verify.Snapshot{
		Root: s.repo.Root, Trees: panel.Trees{Base: files.FS(), Head: files.FS()},
		Subject: panel.Subject{
			Description: "A plan for work that is not yet done", Base: st.Base, Rules: s.rules(),
			Files: []panel.File{{Path: planFile, OldPath: planFile, Whole: true, Patch: diff.Compute(nil, text)}},
		},
	}
	v.Round = st.Proposals
	v.Terms.FailOn = panel.Medium
	v.Terms.FailOnByOrigin, v.Terms.PathRules = verify.ByOrigin{}, nil // a proposal has neither origins nor paths
	report, err := v.Review(ctx, snap, panel.Hunt())
	if err != nil {
		return err
	}
	s.spendOn(report)
	st.Next, st.Objections = Approve, report.Reasons
	if report.Outcome == verify.Fail {
		st.Objections = slice.Map(failuresIn(report),
			func(f Failure) string { return f.Title + " " + f.Details + " " + f.Suggestion })
		if st.Proposals < maxProposals {
			st.Next = Negotiate
		}
	}
	return nil
}

// approve shows the plan, and then fixes the contract and the protected files.
func (s *Session) approve(ctx context.Context) error {
	st := s.st
	if st.Proposals > 0 {
		// Until now a negotiated contract is the user's to edit.
		edited, err := s.store.contract()
		if err != nil {
			return err
		} else if edited == nil {
			return s.store.damaged(contractFile, fs.ErrNotExist)
		}
		st.Contract = edited
	}
	if st.Contract != nil && !s.store.holds(st.Contract) {
		return s.store.damaged(contractFile, errors.New("it is not the contract that was given"))
	}
	plan, err := s.plan()
	if err != nil {
		return err
	}
	approved := len(plan.Objections) == 0
	if s.loop.Approve != nil {
		if approved, err = s.loop.Approve(ctx, plan); err != nil {
			return err
		}
	}
	if !approved {
		return fmt.Errorf("%w%s", ErrDeclined,
			strings.TrimSuffix(": "+oneLine(strings.Join(plan.Objections, "; ")), ": "))
	}
	if err := s.pin(ctx); err != nil {
		return err
	}
	st.Next = Build
	return nil
}

func (s *Session) plan() (Plan, error) {
	st := s.st
	exam, err := s.exam(s.terms(), nil)
	if err != nil {
		return Plan{}, err
	}
	p := deep.Copy(Plan{
		Goal: st.Goal, Scope: st.Scope, Files: st.Files, Objections: st.Objections,
		Contract: s.terms(), Claims: st.Claims, MustPass: st.MustPass,
		Base: st.Base, Preset: st.Preset, Tries: st.tries(), Ending: s.loop.Preset.Ending,
	})
	p.Seats = named(exam.Verifier.Panel.Seats)

	// There is no change yet, so one of 100 lines a file stands in for it.
	subject := panel.Subject{Rules: s.rules()}
	files := st.Files
	if len(files) == 0 {
		files = []string{"code", "tests"}
	}
	for _, name := range files {
		patch := strings.Repeat("+a line of code that is of usual length\n", 100)
		subject.Files = append(subject.Files, panel.File{Path: name, Patch: patch})
	}
	p.Estimate = exam.Verifier.Panel.Estimate(panel.Assignment{Subject: subject, Task: exam.Task})
	return p, nil
}
