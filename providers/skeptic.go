package providers

import (
	"cmp"
	"context"
	"errors"

	"github.com/crossexam/crossexam/internal/run/sandbox"
	"github.com/crossexam/crossexam/internal/run/workspace"
	"github.com/crossexam/crossexam/internal/secret"
	"github.com/crossexam/crossexam/internal/value/deep"
	"github.com/crossexam/crossexam/panel"
)

// Options adjust a [Skeptic]. Nil means the defaults.
type Options struct {
	// MaxSteps is the number of turns in which the model may use tools, after
	// which it must answer. Zero means 20. Negative means no tools: it sees only the prompt.
	MaxSteps int

	// MaxReading is the bytes of tool results after which the model must answer.
	// Zero means 256 KiB.
	MaxReading int

	// Run lets the model run commands on private copies of the trees, in the
	// sandbox, which needs Linux and bubblewrap. Without it a reply is ReadOnly.
	Run bool

	// MaxTokens caps the output of one turn, and doubles on the second and
	// third attempts. Zero means 16,000.
	MaxTokens int

	// NoSchema asks for the reply's format in the prompt alone. It is for
	// a server that takes a schema, and answers worse under it.
	NoSchema bool

	Price *Price // nil means unknown, which a panel with a MaxCost refuses

	// CacheDir keeps the model's turns, by model, conversation, seat, round and
	// attempt, so that a rerun makes no request and gives the same reply. Whoever
	// can write there can vote, so keep it out of the tree. Empty means no cache.
	CacheDir string

	// CacheBytes bounds the cache: beyond it, the turns that were used longest ago
	// are removed. Zero means 256 MiB.
	CacheBytes int64

	Limits Limits
}

// A Skeptic puts assignments to a [Model], which can read, list and search
// both trees before it answers. It is safe for concurrent use.
type Skeptic struct {
	model Model
	opts  Options
}

// NewSkeptic returns a skeptic that asks m.
func NewSkeptic(m Model, opts *Options) *Skeptic {
	s := &Skeptic{model: m, opts: deep.Copy(*cmp.Or(opts, &Options{}))}
	s.opts.MaxSteps = cmp.Or(s.opts.MaxSteps, 20)
	s.opts.MaxReading = cmp.Or(s.opts.MaxReading, 256<<10)
	s.opts.MaxTokens = cmp.Or(s.opts.MaxTokens, 16_000)
	s.opts.CacheBytes = cmp.Or(s.opts.CacheBytes, 256<<20)
	return s
}

// Ready reports why no call could succeed: a missing key, a missing sandbox, or
// options that make no sense. It makes no request.
func (s *Skeptic) Ready(ctx context.Context) error {
	if err := s.valid(); err != nil {
		return err
	}
	if err := panel.Ready(ctx, s.model); err != nil {
		return err
	}
	if s.opts.Run {
		return sandbox.Check(ctx)
	}
	return nil
}

func (s *Skeptic) valid() error {
	switch o, p := s.opts, s.opts.Price; {
	case s.model == nil:
		return errors.New("the skeptic has no model")
	case min(o.MaxReading, o.MaxTokens, o.Limits.MaxBytes, o.Limits.MaxDepth) < 0, o.CacheBytes < 0:
		return errors.New("a limit in the skeptic's options is negative; use zero for the default")
	case p != nil && !(min(p.Input, p.Output, p.CacheRead, p.CacheWrite) >= 0):
		return errors.New("the model's price is negative or not a number")
	case o.Run && o.MaxSteps < 0:
		return errors.New("the option Run needs tools, which a negative MaxSteps turns off")
	case o.CacheDir != "" && s.modelID() == "":
		return errors.New("a cache needs a model with the method ID() string, to keep its replies apart from another's")
	}
	return nil
}

func (s *Skeptic) modelID() string {
	if m, ok := s.model.(interface{ ID() string }); ok {
		return m.ID()
	}
	return ""
}

// Estimate returns the likely cost of one turn: four bytes of prompt to a token,
// and 2,000 tokens of output. Each use of tools adds a turn.
func (s *Skeptic) Estimate(a panel.Assignment) panel.Usage {
	req := s.request(a, s.toolbox(a))
	usage := panel.Usage{
		InputTokens:  int64(req.size()+len(req.Schema)) / 4,
		OutputTokens: int64(min(2000, req.MaxTokens)),
	}
	return s.opts.Price.Of(Response{Usage: usage})
}

func (s *Skeptic) toolbox(a panel.Assignment) *toolbox {
	if s.opts.MaxSteps < 0 {
		return &toolbox{}
	}
	return &toolbox{trees: a.Trees, canRun: s.opts.Run, masker: secret.NewMasker(), copies: map[string]*workspace.Dir{}}
}

func (s *Skeptic) request(a panel.Assignment, box *toolbox) Request {
	shared, own := promptOf(a)
	req := Request{
		System:    charter,
		Messages:  []Message{{Text: shared, Cache: true}, {Text: own}},
		Tools:     box.tools(),
		MaxTokens: s.opts.MaxTokens << min(max(a.Attempt-1, 0), 2),
	}
	if !s.opts.NoSchema {
		req.Schema = replySchema(a.Task)
	}
	return req
}

// Attack holds one conversation with the model, and reads its last turn.
func (s *Skeptic) Attack(ctx context.Context, a panel.Assignment) (panel.Reply, error) {
	if err := s.valid(); err != nil {
		return panel.Reply{}, err
	}
	box := s.toolbox(a)
	defer box.close()
	c := conversation{Skeptic: s, box: box, spend: a.Spend, req: s.request(a, box)}
	c.cache = newCache(s.opts.CacheDir, s.modelID(), a, c.req)
	defer c.cache.trim(s.opts.CacheBytes)

	reply, err := c.reply(ctx, a.Task)
	reply.Model, reply.Usage = c.last.Model, c.usage
	reply.ReadOnly = !box.canRun || c.req.Tools == nil || c.last.ToolsRefused
	reply.Notes = append(reply.Notes, c.handicaps()...)
	reply = reply.Masked()
	c.cache.keepRunnable(&reply)
	reply.Notes = append(reply.Notes, secret.Scrub(c.cache.notes())...)
	return reply, err
}
