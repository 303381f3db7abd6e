package loop

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/crossexam/crossexam/internal/repo/git"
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
	answer, usage, err := r.converse(ctx, b.Prompt(), &fileTools{files: files})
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
	d := new(fileTools)
	if d.files, err = workingTree(ctx, repo, head); err != nil {
		return Work{}, err
	}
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
	const closing = "\nMake the change with your tools, and then say in a few lines what you did.\n"
	answer, usage, err := r.converse(ctx, t.Prompt()+closing, d)
	if err == nil && answer.Stop == providers.Refused {
		err = fmt.Errorf("the model refused: %s", oneLine(answer.Reason))
	}
	return Work{Account: answer.Text, Usage: usage}, err
}

// converse returns the model's last turn, and what all of its turns cost.
func (r modelRole) converse(ctx context.Context, prompt string, d *fileTools) (providers.Response, panel.Usage, error) {
	var usage panel.Usage
	metered := providers.ModelFunc(func(ctx context.Context, req providers.Request) (providers.Response, error) {
		turn, err := r.model.Generate(ctx, req)
		if err == nil {
			usage = usage.Add(r.opts.Price.Of(turn))
		}
		return turn, err
	})
	enough := func(steps int) bool { return steps >= cmp.Or(r.opts.MaxSteps, 50) }
	answer, err := providers.Converse(ctx, metered, providers.Request{
		Messages: []providers.Message{{Text: prompt, Cache: true}}, Tools: d.tools(),
		NoCalls: enough(0), MaxTokens: cmp.Or(r.opts.MaxTokens, 16_000),
	}, providers.ToolServer{Use: d.use, Enough: enough})
	return answer, usage, err
}
