package loosejson

import (
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// The reasons why text is no value.
var (
	ErrSyntax = errors.New("not JSON")
	ErrShort  = errors.New("the JSON is cut short")
	ErrDeep   = errors.New("the JSON is nested too deeply")
)

// A Parsed is the value with which a text begins.
type Parsed struct {
	Value
	End     int      // bytes read; beside an error, the place of the error
	Repairs []string // the kinds of damage that were mended
}

// Parse reads the value at the start of text, and ignores what follows it.
func Parse(text string, maxDepth int) (Parsed, error) {
	p := parser{text: text}
	v, err := p.value(maxDepth)
	return Parsed{Value: v, End: p.at, Repairs: p.repairs}, err
}

type parser struct {
	text    string
	at      int
	repairs []string
}

func (p *parser) repair(what string) {
	if !slices.Contains(p.repairs, what) {
		p.repairs = append(p.repairs, what)
	}
}

// peek returns the next byte that is neither space nor comment.
func (p *parser) peek() (byte, error) {
	for p.at < len(p.text) {
		rest := p.text[p.at:]
		switch {
		case strings.IndexByte(" \t\r\n", rest[0]) >= 0:
			p.at++
		case strings.HasPrefix(rest, "\u00a0"):
			p.at += len("\u00a0")
			p.repair("a no-break space")
		case strings.HasPrefix(rest, "//"):
			p.skipComment("\n")
		case strings.HasPrefix(rest, "/*"):
			p.skipComment("*/")
		default:
			return rest[0], nil
		}
	}
	return 0, ErrShort
}

func (p *parser) skipComment(end string) {
	_, after, _ := strings.Cut(p.text[p.at+2:], end)
	p.at = len(p.text) - len(after)
	p.repair("a comment")
}

// expect consumes the byte want.
func (p *parser) expect(want byte) error {
	c, err := p.peek()
	if err != nil {
		return err
	}
	if c != want {
		return ErrSyntax
	}
	p.at++
	return nil
}

func (p *parser) value(depth int) (Value, error) {
	c, err := p.peek()
	switch {
	case err != nil:
		return Value{}, err
	case c == '{':
		return p.items(Object, '}', depth)
	case c == '[':
		return p.items(Array, ']', depth)
	case c == '"':
		text, err := p.string()
		return Value{Kind: Scalar, Text: text}, err
	}
	return p.literal()
}

func (p *parser) items(kind Kind, closer byte, depth int) (Value, error) {
	if depth <= 0 {
		return Value{}, ErrDeep
	}
	p.at++
	v := Value{Kind: kind}
	for p.expect(closer) != nil {
		if len(v.Items) > 0 {
			if err := p.expect(','); err != nil {
				return Value{}, err
			}
			if p.expect(closer) == nil {
				p.repair("a trailing comma")
				break
			}
		}
		item, err := p.item(kind, depth-1)
		if err != nil {
			return Value{}, err
		}
		v.Items = append(v.Items, item)
	}
	return v, nil
}

func (p *parser) item(parent Kind, depth int) (Value, error) {
	if parent == Array {
		return p.value(depth)
	}
	key, err := p.string()
	if err == nil {
		err = p.expect(':')
	}
	if err != nil {
		return Value{}, err
	}
	v, err := p.value(depth)
	v.Key = key
	return v, err
}

func (p *parser) literal() (Value, error) {
	rest := p.text[p.at:]
	n := strings.IndexAny(rest, " \t\r\n,:]}[{/\"")
	if n < 0 {
		p.at = len(p.text)
		return Value{}, ErrShort
	}
	word := strings.ToLower(rest[:n])
	if !json.Valid([]byte(word)) {
		return Value{}, ErrSyntax
	}
	p.at += n
	if word == "null" {
		return Value{}, nil
	}
	if word != "true" && word != "false" {
		word = rest[:n] // a number, as it was written
	}
	return Value{Kind: Scalar, Text: word, Bare: true}, nil
}

func (p *parser) string() (string, error) {
	if err := p.expect('"'); err != nil {
		return "", err
	}
	var out []byte
	for p.at < len(p.text) {
		c := p.text[p.at]
		p.at++
		switch {
		case c == '"':
			return strings.ToValidUTF8(string(out), "\uFFFD"), nil
		case c == '\\':
			out = utf8.AppendRune(out, p.escape())
			continue
		case c < ' ':
			p.repair("a raw control character in a string")
		}
		out = append(out, c)
	}
	return "", ErrShort
}

// escape reads what follows a backslash. An unknown escape stays as it was
// written: it is nearly always a regular expression or a Windows path.
func (p *parser) escape() rune {
	rest := p.text[p.at:]
	if r, ok := hexEscape(rest); ok {
		p.at += len("u0000")
		if next, found := strings.CutPrefix(p.text[p.at:], `\`); found {
			low, _ := hexEscape(next)
			if pair := utf16.DecodeRune(r, low); pair != utf8.RuneError {
				p.at += len(`\u0000`)
				return pair
			}
		}
		return r
	}
	if rest != "" {
		if i := strings.IndexByte(`"\/bfnrt`, rest[0]); i >= 0 {
			p.at++
			return rune("\"\\/\b\f\n\r\t"[i])
		}
	}
	p.repair("an unknown escape in a string")
	return '\\'
}

func hexEscape(text string) (rune, bool) {
	if len(text) < 5 || text[0] != 'u' {
		return 0, false
	}
	n, err := strconv.ParseUint(text[1:5], 16, 16)
	return rune(n), err == nil
}
