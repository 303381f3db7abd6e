package loop

import (
	"context"
	"fmt"
	"io/fs"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/internal/run/proc"
	"github.com/crossexam/crossexam/internal/run/workspace"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers"
)

// A Planner draws up the contract for a goal.
//
// Propose is called for one briefing at a time, at most three times, and gives up
// the proposal. It must change no file, and must return promptly once the context
// ends. An error that wraps panel.ErrUnreadable counts as a proposal that was
// refused; any other stops the loop. Usage is valid beside an error.
type Planner interface {
	Propose(context.Context, Briefing) (Proposal, error)
}

// PlannerFunc makes a function a [Planner].
type PlannerFunc func(context.Context, Briefing) (Proposal, error)

// Propose calls f.
func (f PlannerFunc) Propose(ctx context.Context, b Briefing) (Proposal, error) { return f(ctx, b) }

// A Briefing is all that a planner is told.
type Briefing struct {
	Goal    string
	Rules   []panel.Fact
	Tree    fs.FS    // the code as it stands; valid during the call
	Critics []string // the seats that can answer for a criterion

	// After a proposal was refused: its contract, if it could be read, and why.
	Previous   *contract.Contract
	Objections []string
}

// A Proposal is a planner's answer.
type Proposal struct {
	Contract *contract.Contract // must pass ValidateNegotiated
	Scope    string             // what will be done, and what will not
	Files    []string           // those likely to change
	Usage    panel.Usage
}

// CommandPlanner returns a planner that runs a shell line in a private copy of the
// tree, with the caller's rights and model keys. It gets [Briefing.Prompt] on
// standard input, and prints the JSON object that the prompt describes.
func CommandPlanner(line string) Planner {
	return PlannerFunc(func(ctx context.Context, b Briefing) (Proposal, error) {
		dir, err := workspace.Checkout(ctx, b.Tree, "planner")
		if err != nil {
			return Proposal{}, err
		}
		defer dir.Close()
		result, err := proc.Run(ctx, proc.Cmd{
			Args: proc.Shell(line), Dir: dir.Path, Stdin: []byte(b.Prompt()), KeepKeys: true,
		})
		if err != nil {
			return Proposal{}, err
		} else if result.ExitCode != 0 {
			return Proposal{}, fmt.Errorf("its command exited with status %d: %s", result.ExitCode, result.Tail())
		}
		return readProposal(ctx, providers.Response{
			Message: providers.Message{Text: string(result.Stdout)}, Stop: providers.Done,
		})
	})
}

// readProposal reads a planner's last turn. It takes no slots from it, since a slot
// is code that the probe would run with the user's rights.
func readProposal(ctx context.Context, answer providers.Response) (Proposal, error) {
	var in struct {
		Feature, Scope string
		Files          []string
		Criteria       []struct {
			Name, Description, Critic string
			Threshold                 int
		}
	}
	given := providers.ModelFunc(func(context.Context, providers.Request) (providers.Response, error) {
		return answer, nil
	})
	if _, err := providers.AskJSON(ctx, given, providers.Request{}, &in); err != nil {
		return Proposal{}, err
	}
	p := Proposal{Contract: &contract.Contract{Feature: in.Feature}, Scope: in.Scope, Files: in.Files}
	for _, c := range in.Criteria {
		p.Contract.Criteria = append(p.Contract.Criteria, contract.Criterion{
			Name: c.Name, Description: c.Description, Threshold: c.Threshold, Critic: c.Critic,
		})
	}
	return p, nil
}
