package providers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/crossexam/crossexam/panel"
)

// A conversation is the state of one call to [Skeptic.Attack].
type conversation struct {
	*Skeptic
	box   *toolbox
	cache *cache
	spend func(panel.Usage)
	req   Request // the first
	usage panel.Usage
	steps int // turns with tool calls
	read  int // bytes of tool results

	asked    Request  // the latest
	last     Response // the turn that it got
	growth   growth
	restated bool
}

// reply holds the conversation, and reads the answer.
func (c *conversation) reply(ctx context.Context, task panel.Task) (panel.Reply, error) {
	reply, err := c.hold(ctx, c.req, task)
	garbled := errors.Is(err, panel.ErrUnreadable) && !errors.Is(err, panel.ErrLimit)
	nothingRead := len(reply.Findings)+len(reply.Verdicts) == 0
	answeredFreely := c.last.SchemaWithheld && c.last.Stop == Done && c.last.Text != ""
	if !garbled || !nothingRead || !answeredFreely {
		return reply, err
	}
	// The model has done with its tools, so the schema can do no harm now.
	req := c.asked
	req.NoCalls = true
	req.Messages = append(slices.Clip(req.Messages),
		Message{Assistant: true, Text: c.last.Text},
		Message{Text: "That could not be read. Give the same answer, omitting no defect, in the format asked for."})
	c.restated = true
	return c.hold(ctx, req, task)
}

// hold has the model take turns from req on, and reads the last.
func (c *conversation) hold(ctx context.Context, req Request, task panel.Task) (reply panel.Reply, err error) {
	c.last, err = Converse(ctx, ModelFunc(c.turn), req, ToolServer{Use: c.use, Enough: c.enough})
	err = cmp.Or(err, c.last.whole())
	if err == nil && len(c.last.Calls) > 0 {
		err = fmt.Errorf("%w: the model still called tools after %d steps, and gave no answer", panel.ErrLimit, c.steps)
	}
	if err == nil {
		return c.opts.Limits.ParseReply([]byte(c.last.Text), task)
	}
	if len(c.last.Text) <= c.opts.Limits.maxBytes() {
		reply.Raw = c.last.Text
	}
	return reply, err
}

// handicaps returns a note for each thing that left the seat weaker than it was set up to be.
func (c *conversation) handicaps() (notes []string) {
	if c.last.ToolsRefused {
		notes = append(notes, "the server takes no tools, so the model saw only the diff")
	}
	if c.last.SchemaRefused {
		notes = append(notes, "the server takes no schema, so the reply's format was asked for in words alone")
	}
	if c.steps > 0 && c.enough(c.steps) {
		notes = append(notes, "the model reached its limit on tools, and had to answer from what it had read")
	}
	if c.restated {
		notes = append(notes, "the model's answer could not be read, so it was asked to restate it")
	}
	return notes
}

func (c *conversation) enough(steps int) bool {
	c.steps = steps
	return steps >= c.opts.MaxSteps || c.read >= c.opts.MaxReading
}

// turn replays the model's next turn, or else asks for it and counts the cost.
func (c *conversation) turn(ctx context.Context, req Request) (resp Response, err error) {
	c.asked = req
	if len(req.Messages) > len(c.req.Messages) {
		c.cache.record(req.Messages[len(req.Messages)-1]) // what is new, such as the results of the calls
	}
	if c.cache.load(&resp) {
		return resp, c.growth.add(req, resp)
	}
	resp, err = c.model.Generate(ctx, req)
	resp.Assistant = true
	usage := c.opts.Price.Of(resp)
	if err != nil && usage.Tokens() == 0 {
		usage = panel.Usage{}
	}
	c.usage = c.usage.Add(usage)
	if c.spend != nil {
		c.spend(usage)
	}
	if err == nil {
		err = resp.heard(req)
	}
	if err == nil {
		err = c.growth.add(req, resp)
	}
	if err == nil {
		c.cache.store(forCache(resp))
	}
	return resp, err
}

func (c *conversation) use(ctx context.Context, call ToolCall) (result ToolResult) {
	switch {
	case c.read >= c.opts.MaxReading:
		result = ToolResult{Text: "you have read all that you may", Failed: true}
	case call.Name == runTool && c.cache != nil && c.box.canRun:
		// A command's output varies, if only in its timings, so a rerun has to replay it.
		c.cache.record(c.box.digest(ctx))
		if c.cache.load(&result) {
			break
		}
		result = c.box.use(ctx, call)
		if ctx.Err() == nil {
			c.cache.store(result)
		}
	default:
		result = c.box.use(ctx, call)
	}
	c.read += len(result.Text)
	return result
}
