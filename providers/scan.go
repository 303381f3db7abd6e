package providers

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/format/loosejson"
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
	ellipsisPattern = regexp.MustCompile(`^\{\s*"\w+"\s*:[\s\[{]*(\.\.\.|…)[\s\]}]*\}`) // a mention of the format
	openingPattern  = regexp.MustCompile(`^(\[\s*)?\{\s*("|$)`)
	colourPattern   = regexp.MustCompile(`\x1b\[[0-9;]*m`) // from a program that thinks it has a terminal
	tagPattern      = regexp.MustCompile(`^(?i)<(/?)(think|thinking|thought|reasoning|scratchpad)>`)
)

// within reports whether v has an answer somewhere inside it.
func (s shape) within(v loosejson.Value) bool {
	return s != nil && slices.ContainsFunc(v.Items,
		func(item loosejson.Value) bool { return item.Has(s...) || s.within(item) })
}

// began reports whether text, which is no valid JSON, set out to be an answer.
func (s shape) began(text string) bool {
	const stray = 64 << 10 // no bracket in prose reads as JSON for longer
	return len(text) > stray || slices.ContainsFunc(keyPattern.FindAllStringSubmatch(text, -1), func(m []string) bool {
		return s == nil || slices.Contains(s, loosejson.Fold(m[1]))
	})
}

// A scanner finds the answers in a reply. The JSON grammar, and no pattern,
// says where each ends, so a fence or a tag inside a string is only text. One
// damaged answer spoils the reply, or else a piece of it, or something that it
// quotes, would be read in its place.
type scanner struct {
	text     string
	want     shape
	maxDepth int

	*scan
	at      int
	damage  error
	thought bool // a reasoning section has ended
	effort  int  // bytes left to read in vain; crafted text could make that quadratic
}

func scanReply(text string, want shape, maxDepth int) (*scan, error) {
	if strings.Contains(text, "\x1b[") {
		text = colourPattern.ReplaceAllString(text, "")
	}
	s := scanner{text: text, want: want, maxDepth: maxDepth, scan: new(scan), effort: 2*len(text) + 1<<20}
	for s.at < len(text) {
		var err error
		switch rest := text[s.at:]; rest[0] {
		case '<':
			err = s.tag(rest)
		case '{', '[':
			err = s.value(rest)
		default:
			s.keep(indexOrLen(rest, "{[<"))
		}
		if err != nil {
			return nil, err
		}
		if s.effort < 0 {
			return nil, cmp.Or(s.damage, unreadable("it holds too much broken JSON"))
		}
	}
	return s.scan, s.damage
}

// keep takes the next n bytes as prose.
func (s *scanner) keep(n int) {
	s.prose.WriteString(s.text[s.at : s.at+n])
	s.at += n
}

// tag skips the reasoning section that rest opens or closes, if it does.
func (s *scanner) tag(rest string) error {
	tag := tagPattern.FindStringSubmatch(rest[:min(len(rest), 16)])
	switch {
	case tag == nil, s.at > 0 && strings.IndexByte("`\"'", s.text[s.at-1]) >= 0:
	case tag[1] == "/":
		inSentence := strings.HasSuffix(s.text[:s.at], " ") && !strings.HasPrefix(rest[len(tag[0]):], "\n")
		if s.thought || (inSentence || s.damage != nil) && !startsLine(s.text, s.at) {
			break // only a mention, perhaps inside a string of the damaged answer
		}
		alleged := slices.ContainsFunc(s.answers, func(p loosejson.Parsed) bool { return alleges(p.Value) })
		if alleged || refutesInProse(s.prose.String()) {
			break // the tag may be a quotation, which must not erase a defect; both sides of it are read
		}
		// The server's template opened the section, so all of this was reasoning.
		s.scan, s.damage, s.thought, s.at = new(scan), nil, true, s.at+len(tag[0])
		return nil
	default:
		if _, after, closed := strings.Cut(rest, "</"+tag[2]+">"); closed {
			s.thought, s.at = true, len(s.text)-len(after)
			return nil
		}
		s.effort -= len(rest)
		if startsLine(s.text, s.at) {
			return unreadable("it is cut short inside %s", tag[0])
		}
	}
	s.keep(1)
	return nil
}

// value reads the JSON that rest begins, if it does.
func (s *scanner) value(rest string) error {
	p, err := loosejson.Parse(rest, s.maxDepth)
	switch {
	case errors.Is(err, loosejson.ErrDeep):
		return fmt.Errorf("%w: the reply has more than %d levels of nesting", panel.ErrLimit, s.maxDepth)
	case err != nil:
		s.effort -= max(p.End, 64)
		if s.damage == nil {
			s.damage = s.want.damaged(s.text, s.at, p.End, err)
		}
		s.keep(1)
	case s.want.fits(p.Value):
		if p.Kind == loosejson.Array && strings.HasSuffix(strings.TrimRight(s.text[:s.at], " \t\n"), `":`) {
			s.damage = cmp.Or(s.damage, unreadable("it holds only a part of an answer"))
		}
		s.answers = append(s.answers, p)
		s.at += p.End
	default:
		if s.damage == nil && s.want.within(p.Value) {
			s.damage = unreadable("it has an answer wrapped in other JSON")
		}
		s.keep(p.End)
	}
	return nil
}

// damaged explains a parse that began at start and failed n bytes on, or
// returns nil if the text there was only prose with a bracket in it.
func (s shape) damaged(text string, start, n int, err error) error {
	const lookahead = 24 // enough for the key at which the parse failed
	seen := text[start:min(len(text), start+n+lookahead)]
	if n == 1 && (text[start] == '[' || start > 0 && loosejson.Fold(text[start-1:start]) != "") {
		return nil // a link, an index or a struct literal
	}
	seen = seen[:n+indexOrLen(seen[n:], "{")] // a later brace gets a parse of its own
	if seen[n-1] == '"' {
		seen = seen[:n] // a stray quote in prose ran on into the real answer
	}
	switch short := errors.Is(err, loosejson.ErrShort); {
	case short && (s.began(seen) || startsLine(text, start) && openingPattern.MatchString(seen)):
		return unreadable("it is cut short")
	case s.began(seen) && !ellipsisPattern.MatchString(text[start:]):
		return unreadable("its JSON is broken or cut short at line %d", 1+strings.Count(text[:start+n], "\n"))
	}
	return nil
}

func indexOrLen(s, chars string) int {
	if i := strings.IndexAny(s, chars); i >= 0 {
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
