package providers

import (
	"context"
	"slices"
)

// A ToolServer serves the tool calls of one conversation, one at a time.
type ToolServer struct {
	// Use serves a call. What goes wrong is for the model to hear of, as a Failed
	// result. The result's ID and Name are filled in.
	Use func(context.Context, ToolCall) ToolResult

	// Enough reports whether the model must answer now, after that many turns with calls.
	Enough func(steps int) bool
}

// Converse has m take turns, and serves the calls that it makes to req's tools.
// It returns the last turn: one that makes no call, or that did not stop as [Done],
// or that still makes calls after it was told to answer. Those are not served.
func Converse(ctx context.Context, m Model, req Request, tools ToolServer) (Response, error) {
	for step := 1; ; step++ {
		if ctx.Err() != nil {
			return Response{}, context.Cause(ctx)
		}
		resp, err := m.Generate(ctx, req)
		resp.Assistant = true
		if err != nil || len(resp.Calls) == 0 || resp.Stop != Done || req.NoCalls {
			return resp, err
		}
		results := Message{Cache: true}
		for _, call := range resp.Calls {
			result := tools.Use(ctx, call)
			result.ID, result.Name = call.ID, call.Name
			results.Results = append(results.Results, result)
		}
		req.NoCalls = tools.Enough(step)
		if req.NoCalls {
			results.Text = "You can use no more tools. Reply now, in the format asked for."
		}
		req.Messages = append(slices.Clip(req.Messages), resp.Message, results)
	}
}
