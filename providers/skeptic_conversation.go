package providers

import (
	"context"
	"fmt"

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
}

// hold returns the model's last turn, and an error unless that is a whole answer.
func (c *conversation) hold(ctx context.Context) (Response, error) {
	resp, err := Converse(ctx, ModelFunc(c.turn), c.req, ToolServer{Use: c.use, Enough: c.enough})
	if err == nil {
		err = resp.whole()
	}
	if err == nil && len(resp.Calls) > 0 {
		err = fmt.Errorf("%w: the model still called tools after %d steps, and gave no answer", panel.ErrLimit, c.steps)
	}
	return resp, err
}

func (c *conversation) enough(steps int) bool {
	c.steps = steps
	return steps >= c.opts.MaxSteps || c.read >= c.opts.MaxReading
}

// turn replays the model's next turn, or else asks for it and counts the cost.
func (c *conversation) turn(ctx context.Context, req Request) (resp Response, err error) {
	if c.steps > 0 {
		c.cache.record(req.Messages[len(req.Messages)-1]) // the results of the calls
	}
	if c.cache.load(&resp) {
		return resp, nil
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
