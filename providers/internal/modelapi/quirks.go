package modelapi

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/crossexam/crossexam/providers"
)

// Quirks are the parts of a request that a server has refused by name.
type Quirks struct {
	NoStream bool
	NoExtras bool // what only asks for more in the response, such as usage in a stream
	OldCap   bool // max_tokens for max_completion_tokens

	noSchema, noTools bool
	maxCap            int // the largest cap on output that it takes; negative means send none

	schemaSilencesTools bool // assumed, since no server says so
	route               route
}

// A route says whether requests go to the Responses API in place of the first dialect's.
type route int

const (
	stay    route = iota // there is no such API to go to
	mayMove              // the server has not asked for it
	moved
)

func (q Quirks) apply(req providers.Request) providers.Request {
	if q.noSchema {
		req.Schema = nil
	}
	if q.noTools {
		req.Tools = nil
	}
	if q.maxCap != 0 {
		req.MaxTokens = max(0, min(req.MaxTokens, q.maxCap))
	}
	req.NoCalls = req.NoCalls && len(req.Tools) > 0
	mayCall := len(req.Tools) > 0 && !req.NoCalls
	if mayCall && q.schemaSilencesTools && q.route != moved {
		req.Schema = nil
	}
	return req
}

var (
	schemaPattern = regexp.MustCompile(`response.?format|json.?schema|text\.format|output_(config|format)|` +
		`response.?mime.?type|structured.output|grammar`)
	toolsPattern  = regexp.MustCompile(`\btools\b|\btool[ _](choice|use|call)|function.call`)
	extrasPattern = regexp.MustCompile(`stream_options|include_usage|encrypted.content|^include\b`)
	streamPattern = regexp.MustCompile(`\bstream(ing)?\b`)
	capPattern    = regexp.MustCompile(`max.?(completion.?|output.?)?tokens`)
	movePattern   = regexp.MustCompile(`v1/responses|responses (api|endpoint)`)
	ceilingText   = regexp.MustCompile(`(?:at most|> |less than or equal to|<=)\s*\D?(\d{3,9})`)
)

// adapt gives up the part of sent that f names, and reports whether it did.
// Each part can go only once, so adapting ends.
func (q *Quirks) adapt(f *Failure, sent providers.Request) bool {
	switch {
	case q.route == moved && f.noSuchPath():
		q.route = stay // a gateway passed on advice that it cannot follow
		return true
	case !f.aboutRequest():
		return false
	case q.route == mayMove && movePattern.MatchString(f.text):
		q.route = moved
		return true
	}
	if f.overflow() {
		// Some servers count the cap against the context, and fit it themselves if there is none.
		return capPattern.MatchString(f.text) && q.lowerCap("", sent)
	}
	midway := slices.ContainsFunc(sent.Messages, func(m providers.Message) bool { return len(m.Calls) > 0 })
	for _, text := range []string{strings.ToLower(f.param), f.text} {
		switch {
		case sent.Schema != nil && schemaPattern.MatchString(text):
			q.noSchema = true
		case !q.NoExtras && extrasPattern.MatchString(text):
			q.NoExtras = true
		case !q.OldCap && strings.Contains(text, "max_completion_tokens") && !ceilingText.MatchString(f.text):
			q.OldCap = true
		case capPattern.MatchString(text) && q.lowerCap(f.text, sent):
		case len(sent.Tools) > 0 && !midway && toolsPattern.MatchString(text):
			q.noTools = true
		case !q.NoStream && streamPattern.MatchString(text):
			q.NoStream = true
		default:
			continue
		}
		return true
	}
	return false
}

// lowerCap takes the ceiling that text names, or else gives up the cap.
func (q *Quirks) lowerCap(text string, sent providers.Request) bool {
	if sent.MaxTokens == 0 {
		return false
	}
	named := 0
	if m := ceilingText.FindStringSubmatch(text); m != nil && q.maxCap == 0 {
		named, _ = strconv.Atoi(m[1])
	}
	q.maxCap = -1
	if 0 < named && named < sent.MaxTokens {
		q.maxCap = named
	}
	return true
}
