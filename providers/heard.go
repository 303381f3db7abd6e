package providers

import (
	"fmt"
	"math/bits"
)

// A server whose context is too small may drop part of the prompt and answer all
// the same, as local ones do. The only trace is its count of input tokens.

const (
	// No tokenizer packs this many bytes of code and prose into a token.
	impossiblePacking = 10

	// Tokenizers seldom pack this many.
	unlikelyPacking = 5

	contextRemedy = "raise its context size, or lower the seat's budget"
)

// heard reports a server that counted too few tokens to have read req.
func (r Response) heard(req Request) error {
	tokens, size := r.Usage.InputTokens, int64(req.size())
	impossible := tokens < size/impossiblePacking
	cutToFit := isContextSize(tokens) && tokens < size/unlikelyPacking
	if tokens > 0 && (impossible || cutToFit) {
		return fmt.Errorf("the server's context is too small: it read %d tokens of a prompt of %d bytes; %s",
			tokens, size, contextRemedy)
	}
	return nil
}

// isContextSize reports whether tokens would just fill a context of a usual size, such as 4,096.
func isContextSize(tokens int64) bool {
	return tokens >= 2047 && (bits.OnesCount64(uint64(tokens)) == 1 || bits.OnesCount64(uint64(tokens+1)) == 1)
}

// A growth follows the input tokens of one conversation. Each request holds all
// of the last and more, so a count that does not grow means that the server
// dropped the oldest messages, and the oldest is the diff.
type growth struct {
	model  string // counts compare only within one tokenizer
	least  int64  // the fewest tokens that the last request can have had
	size   int    // of the last request
	output int64  // of the turns so far
}

// add takes the next turn, and reports a count that is too low for it.
func (g *growth) add(req Request, resp Response) error {
	if resp.Model != g.model {
		g.model = resp.Model
		g.least = 0
	}
	size := req.size()
	if g.least > 0 {
		g.least += int64((size - g.size) / impossiblePacking)
	}
	g.size = size

	tokens := resp.Usage.InputTokens
	if tokens > 0 && tokens+leeway(req, resp) < g.least {
		return fmt.Errorf("the server's context is too small: it dropped the start of the conversation, "+
			"which has the diff (it read %d tokens, of at least %d); %s", tokens, g.least, contextRemedy)
	}
	// A server may rightly drop the reasoning in the model's own turns, so those set no floor.
	g.least = max(g.least, tokens-g.output)
	g.output += resp.Usage.OutputTokens
	return nil
}

// leeway returns the tokens that a server may rightly leave out of req: a little
// of its template, and the definitions of tools that cannot be called.
func leeway(req Request, resp Response) int64 {
	tokens := 32
	if req.NoCalls || resp.ToolsRefused {
		for _, t := range req.Tools {
			tokens += len(t.Description) + len(t.Schema) // at most one to a byte
		}
	}
	return int64(tokens)
}

// size returns the bytes of text in r, less the tails of long runs of one
// byte, which tokenizers do pack tightly.
func (r Request) size() (n int) {
	count := func(text string) {
		run := 0
		for i := range len(text) {
			run++
			if i > 0 && text[i] != text[i-1] {
				run = 1
			}
			if run <= 8 {
				n++
			}
		}
	}
	count(r.System)
	for _, m := range r.Messages {
		count(m.Text)
		for _, result := range m.Results {
			count(result.Text)
		}
	}
	return n
}
