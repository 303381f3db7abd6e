package modelapi

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/crossexam/crossexam/internal/format/loosejson"
	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/panel"
)

// A Failure is an error that a server reported.
type Failure struct {
	status  int // zero if it came inside a response that began well
	header  http.Header
	message string
	param   string
	text    string // all of it, in lower case: vendors put the same fact in different fields
}

func (f *Failure) Error() string {
	if f.status == 0 {
		return "the server reported: " + f.message
	}
	return strings.TrimSuffix(fmt.Sprintf("HTTP %d: %s", f.status, f.message), ": ")
}

func failureOf(resp *http.Response) *Failure {
	data, _ := io.ReadAll(io.LimitReader(resp.Body, 64<<10)) // the status is enough to go on
	f := FailureIn(data)
	if f == nil {
		text := strings.TrimSpace(string(data))
		if strings.HasPrefix(text, "<") {
			text = "a web page"
		}
		f = &Failure{message: text, text: strings.ToLower(text)}
	}
	f.status, f.header = resp.StatusCode, resp.Header
	return f
}

// FailureIn returns the error that a JSON body or event reports, or nil.
func FailureIn(data json.RawMessage) *Failure {
	if !strings.Contains(string(data), `"error"`) {
		return nil
	}
	parsed, err := loosejson.Parse(string(data), 100)
	if err != nil || len(parsed.List()) == 0 {
		return nil
	}
	outer := parsed.List()[0]
	e := outer.Get("error")
	if outer.Get("type", "object").Text == "error" && e.Kind == loosejson.Null {
		e = outer
	}
	if e.String() == "" || e.Bare {
		return nil
	}
	f := &Failure{
		message: cmp.Or(e.Get("message").Text, e.String()),
		param:   e.Get("param").Text,
		text:    strings.ToLower(e.String()),
	}
	if kind := e.Get("type", "status", "code").Text; kind != "" {
		f.message += " (" + kind + ")"
	}
	return f
}

var (
	spentPattern = regexp.MustCompile(
		`insufficient_quota|spend_limit|billing_hard_limit|usage_limit|credit.balance|quotaid: \S*perday`)
	overflowPattern = regexp.MustCompile(`context.(length|size|window)|prompt is too long|input token count.*exceeds`)
	passingPattern  = regexp.MustCompile(`overloaded|server_error|api_error|rate.limit|unavailable|` +
		`resource_exhausted|internal|timeout|code: (408|429|5\d\d)`)
	overRatePattern = regexp.MustCompile(`request too large.*(\btpm\b|per min)`)
)

func (f *Failure) spent() bool {
	return f.status == http.StatusPaymentRequired || spentPattern.MatchString(f.text)
}

func (f *Failure) overflow() bool {
	return f.status == http.StatusRequestEntityTooLarge || overflowPattern.MatchString(f.text)
}

// overRate reports a request that is larger than a whole minute's allowance, so that no wait helps.
func (f *Failure) overRate() bool { return overRatePattern.MatchString(f.text) }

func (f *Failure) noSuchPath() bool {
	return f.status == http.StatusNotFound || f.status == http.StatusMethodNotAllowed ||
		f.status == http.StatusNotImplemented
}

func (f *Failure) wrongKey() bool {
	return f.status == http.StatusUnauthorized || f.status == http.StatusForbidden ||
		strings.Contains(f.text, "api_key_invalid")
}

// passing reports whether the same request may succeed later.
func (f *Failure) passing() bool {
	if f.spent() || f.overRate() {
		return false
	}
	if told, err := strconv.ParseBool(f.header.Get("X-Should-Retry")); err == nil {
		return told
	}
	switch f.status {
	case 0:
		return passingPattern.MatchString(f.text) || f.delay() > 0
	case http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests:
		return true
	}
	return f.status >= 500 && !f.overflow() && !f.aboutRequest()
}

// aboutRequest reports whether another form of the request might be taken.
func (f *Failure) aboutRequest() bool {
	switch f.status {
	case http.StatusBadRequest, http.StatusNotFound, http.StatusUnprocessableEntity:
		return !f.spent() && !f.wrongKey()
	}
	return strings.Contains(f.text, "requires --jinja") // llama.cpp's 500 for tools
}

func (c *Client) remedy(f *Failure) string {
	switch {
	case f.spent():
		return "; the account's quota is spent"
	case f.wrongKey():
		return "; check " + c.KeyVar
	case f.overRate():
		return "; the prompt is too large for the account's tokens a minute: lower the seat's budget"
	case f.overflow():
		return "; the prompt is too large for the model's context: raise that, or lower the seat's budget"
	case f.status == http.StatusNotFound:
		return "; check the model's name and " + c.BaseVar
	case f.status/100 == 3:
		return "; redirects are not followed: put the final address in " + c.BaseVar
	}
	return ""
}

// explain returns err with its remedy and without any key. It keeps only the
// causes that a caller can act on, so the unmasked text cannot be unwrapped.
func (c *Client) explain(ctx context.Context, err error) error {
	text := textenc.Clip(c.mask(err.Error()), 600)
	if f := new(*Failure); errors.As(err, f) {
		text += c.remedy(*f)
	}
	e := maskedError{text: c.Vendor + ": " + text, cause: context.Cause(ctx)}
	if e.cause == nil && errors.Is(err, panel.ErrLimit) {
		e.cause = panel.ErrLimit
	}
	return e
}

type maskedError struct {
	text  string
	cause error
}

func (e maskedError) Error() string { return e.text }
func (e maskedError) Unwrap() error { return e.cause }
