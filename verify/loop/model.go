package loop

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/crossexam/crossexam/internal/repo/git"
	"github.com/crossexam/crossexam/internal/repo/layout"
	"github.com/crossexam/crossexam/internal/repo/tree"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers"
)

// ModelOptions adjust a model in a role. Nil means the defaults.
type ModelOptions struct {
	MaxSteps  int              // turns in which it may use tools, after which it must answer; zero means 50
	MaxTokens int              // of output in one turn; zero means 16,000
	Price     *providers.Price // nil means unknown
}

// ModelAuthor returns an author that has m read, search, write and delete files.
// It sees none that git ignores, follows no link, and can run nothing.
func ModelAuthor(m providers.Model, opts *ModelOptions) Author {
	return modelRole{m, *cmp.Or(opts, &ModelOptions{})}
}

// ModelPlanner returns a planner that has m read and search the code before it
// answers. Its criteria have no slots.
func ModelPlanner(m providers.Model, opts *ModelOptions) Planner {
	return modelRole{m, *cmp.Or(opts, &ModelOptions{})}
}

type modelRole struct {
	model providers.Model
	opts  ModelOptions
}

func (r modelRole) Ready(ctx context.Context) error { return panel.Ready(ctx, r.model) }

func (r modelRole) Propose(ctx context.Context, b Briefing) (Proposal, error) {
	files, err := tree.List(b.Tree)
	if err != nil {
		return Proposal{}, err
	}
	answer, usage, err := r.converse(ctx, b.Prompt(), &desk{files: files})
	var p Proposal
	if err == nil {
		p, err = readProposal(ctx, answer)
	}
	p.Usage = usage
	return p, err
}

func (r modelRole) Build(ctx context.Context, t Turn) (Work, error) {
	repo, err := git.Open(ctx, t.Dir)
	if err != nil {
		return Work{}, err
	}
	defer repo.Close()
	repo.Bind(ctx)
	head, err := repo.Tree(ctx, "HEAD")
	if err != nil {
		return Work{}, err
	}
	d := new(desk)
	if d.files, err = repo.WorkingTree(ctx, head); err != nil {
		return Work{}, err
	}
	maps.DeleteFunc(d.files, func(name string, _ tree.Entry) bool { return layout.IsOutput(name) })
	// The disk has these in another form, which the model must neither see nor overwrite.
	filtered, err := repo.Filtered(ctx, slices.Collect(maps.Keys(d.files)))
	if err != nil {
		return Work{}, err
	}
	for _, name := range filtered {
		delete(d.files, name)
	}
	if d.disk, err = os.OpenRoot(repo.Root); err != nil {
		return Work{}, err
	}
	defer d.disk.Close()
	answer, usage, err := r.converse(ctx, t.Prompt()+"\nMake the change with your tools, and then say in a few lines what you did.\n", d)
	if err == nil && answer.Stop == providers.Refused {
		err = fmt.Errorf("the model refused: %s", oneLine(answer.Reason))
	}
	return Work{Account: answer.Text, Usage: usage}, err
}

// converse serves the model's tool calls, and returns its first turn that makes none.
func (r modelRole) converse(ctx context.Context, prompt string, d *desk) (answer providers.Response, usage panel.Usage, err error) {
	req := providers.Request{Messages: []providers.Message{{Text: prompt, Cache: true}}, Tools: d.tools(), MaxTokens: cmp.Or(r.opts.MaxTokens, 16_000)}
	for step := 0; ; step++ {
		req.NoCalls = step >= cmp.Or(r.opts.MaxSteps, 50)
		if answer, err = r.model.Generate(ctx, req); err != nil {
			return answer, usage, err
		}
		usage = usage.Add(r.opts.Price.Of(answer))
		// The calls of a turn that was cut short may be cut short too.
		if len(answer.Calls) == 0 || req.NoCalls || answer.Stop != providers.Done {
			return answer, usage, nil
		}
		var results providers.Message
		for _, call := range answer.Calls {
			results.Results = append(results.Results, d.use(ctx, call))
		}
		answer.Assistant = true
		req.Messages = append(req.Messages, answer.Message, results)
	}
}
