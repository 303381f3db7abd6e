package providers

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/loosejson"
	"github.com/crossexam/crossexam/panel"
)

// A scan is a reply taken apart, with its reasoning sections gone.
type scan struct {
	answers []loosejson.Parsed // the JSON values that have the shape asked for
	prose   strings.Builder    // all the rest
}

// A shape tells an answer from the other JSON in a reply.
type shape []string // an answer, or an item of it, has one of these keys; nil fits any object

func (s shape) fits(v loosejson.Value) bool {
	if s == nil {
		return v.Kind == loosejson.Object && len(v.Items) > 0
	}
	return slices.ContainsFunc(v.List(), func(item loosejson.Value) bool { return item.Has(s...) })
}

var (
	keyPattern      = regexp.MustCompile(`(?:^\{\s*|["'“])(\w+)["'”]?\s*:`)
	ellipsisPattern = regexp.MustCompile(`^\{\s*"\w+"\s*:[\s\[{]*(\.\.\.|…)[\s\]}]*\}`)
	openingPattern  = regexp.MustCompile(`^(\[\s*)?\{\s*("|$)`)
	tagPattern      = regexp.MustCompile(`^(?i)<(/?)(think|thinking|thought|reasoning|scratchpad)>`)
)

// began reports whether text, which is no valid JSON, set out to be an answer.
// A mention of the format, such as {"findings": [...]}, did not.
func (s shape) began(text string) bool {
	return !ellipsisPattern.MatchString(text) && slices.ContainsFunc(keyPattern.FindAllStringSubmatch(text, -1), func(m []string) bool {
		return s == nil || slices.Contains(s, loosejson.Fold(m[1]))
	})
}

// scanReply finds the answers in text. The JSON grammar, and no pattern, says
// where each ends, so a fence or a tag inside a string is only text. One
// damaged answer spoils the reply, or else a piece of it, or something that it
// quotes, would be read in its place.
func scanReply(text string, want shape, maxDepth int) (*scan, error) {
	s := new(scan)
	var damage error
	thought := false
	// A failed parse is tried again one byte on, which crafted text could make quadratic.
	effort := 8*len(text) + 1<<16
	for at := 0; at < len(text); {
		rest := text[at:]
		n := strings.IndexAny(rest, "{[<")
		switch {
		case n < 0:
			n = len(rest)
		case n > 0:
		case rest[0] == '<':
			n = 1
			tag := tagPattern.FindStringSubmatch(rest[:min(len(rest), 16)])
			if tag == nil || at > 0 && strings.IndexByte("`\"'", text[at-1]) >= 0 {
				break
			}
			if tag[1] == "/" {
				if thought {
					break
				}
				// The server's template opened the section, so all of this was reasoning.
				s, damage, thought, at = new(scan), nil, true, at+len(tag[0])
				continue
			}
			_, after, closed := strings.Cut(rest, "</"+tag[2]+">")
			if closed {
				thought, at = true, len(text)-len(after)
				continue
			}
			if effort -= len(rest); startsLine(text, at) {
				return nil, unreadable("it is cut short inside %s", tag[0])
			}
		default:
			p, err := loosejson.Parse(rest, maxDepth)
			switch {
			case err == nil && want.fits(p.Value):
				s.answers = append(s.answers, p)
				at += p.End
				continue
			case err == nil:
				n = p.End
			case errors.Is(err, loosejson.ErrDeep):
				return nil, fmt.Errorf("%w: the reply has more than %d levels of nesting", panel.ErrLimit, maxDepth)
			default:
				n, effort = 1, effort-p.End
				if damage == nil {
					damage = want.damaged(text, at, p.End, err)
				}
			}
		}
		if effort < 0 {
			return nil, unreadable("it holds too much broken JSON")
		}
		s.prose.WriteString(rest[:n])
		at += n
	}
	return s, damage
}

// damaged explains a parse that began at start and failed n bytes on, or
// returns nil if the text there was only prose with a bracket in it.
func (s shape) damaged(text string, start, n int, err error) error {
	const lookahead = 24 // enough for the key at which the parse failed
	seen := text[start:min(len(text), start+n+lookahead)]
	if n == 1 && (text[start] == '[' || start > 0 && loosejson.Fold(text[start-1:start]) != "") {
		return nil // a link, an index or a struct literal
	}
	if !errors.Is(err, loosejson.ErrShort) {
		seen = seen[:n+indexOrLen(seen[n:], '{')] // a later brace gets a parse of its own
	}
	switch short := errors.Is(err, loosejson.ErrShort); {
	case short && (s.began(seen) || startsLine(text, start) && openingPattern.MatchString(seen)):
		return unreadable("it is cut short")
	case s.began(seen):
		return unreadable("its JSON is broken or cut short at line %d", 1+strings.Count(text[:start+n], "\n"))
	}
	return nil
}

func indexOrLen(s string, c byte) int {
	if i := strings.IndexByte(s, c); i >= 0 {
		return i
	}
	return len(s)
}

func startsLine(text string, at int) bool {
	before := strings.TrimRight(text[:at], " \t")
	return before == "" || strings.HasSuffix(before, "\n")
}

// only returns the reply's one answer. It may be given twice, but neither of
// two that differ may win: one could be a quotation from the text under review.
func (s *scan) only() (loosejson.Value, error) {
	if len(s.answers) == 0 {
		return loosejson.Value{}, unreadable("it holds no answer in the format asked for")
	}
	for _, other := range s.answers[1:] {
		if !other.Equal(s.answers[0].Value) {
			return loosejson.Value{}, unreadable("it holds conflicting answers")
		}
	}
	return s.answers[0].Value, nil
}

func unreadable(format string, args ...any) error {
	return fmt.Errorf("%w: %s", panel.ErrUnreadable, fmt.Sprintf(format, args...))
}
