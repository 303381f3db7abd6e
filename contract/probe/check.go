package probe

import (
	"errors"
	"fmt"
	"strings"

	"github.com/crossexam/crossexam/internal/format/say"
	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/internal/run/proc"
	"github.com/crossexam/crossexam/internal/secret"
	"github.com/crossexam/crossexam/internal/value/unique"
)

func pass(format string, args ...any) Check    { return Check{Pass, fmt.Sprintf(format, args...)} }
func fail(format string, args ...any) Check    { return Check{Fail, fmt.Sprintf(format, args...)} }
func unknown(format string, args ...any) Check { return Check{Unknown, fmt.Sprintf(format, args...)} }

// all combines checks. The evidence is that of those with the worst status.
func all(checks ...Check) Check {
	if len(checks) == 0 {
		return unknown("there was nothing to check")
	}
	status := Pass
	for _, c := range checks {
		status = worse(status, c.Status)
	}
	var evidence []string
	for _, c := range checks {
		if c.Status == status && c.Evidence != "" {
			evidence = append(evidence, c.Evidence)
		}
	}
	return Check{status, strings.Join(unique.Of(evidence), "\n")}
}

// A defect is an error that is the tree's fault, and so fails a check. Any other
// error means that the check could not be made.
type defect struct{ error }

func defectf(format string, args ...any) error { return defect{fmt.Errorf(format, args...)} }

func fromError(err error) Check {
	if errors.As(err, new(defect)) || errors.Is(err, errTimeout) || errors.Is(err, proc.ErrFlood) {
		return fail("%v", err)
	}
	return unknown("%v", err)
}

// ask calls one of the caller's functions, whose trouble is never an answer.
func ask(who string, f func() (Check, error)) (c Check) {
	defer func() {
		if r := recover(); r != nil {
			c = unknown("%s panicked: %v", who, r)
		}
	}()
	c, err := f()
	if err != nil {
		return unknown("%s gave no answer: %v", who, err)
	}
	if c.Status != Pass && c.Status != Fail {
		c.Status = Unknown
	}
	return c
}

// masked hides well-known secrets, and those that the contract describes.
func (p *prober) masked(text string) string {
	text = secret.Mask(text)
	for _, pattern := range p.secrets {
		text = pattern.ReplaceAllLiteralString(text, secret.Masked)
	}
	return text
}

// publishable masks text, drops the paths of private copies, and bounds its size.
func (p *prober) publishable(text string) string {
	text = p.masked(text)
	for _, dir := range p.copies {
		text = strings.ReplaceAll(text, dir, ".")
	}
	return textenc.Clip(strings.ToValidUTF8(strings.TrimSpace(text), "?"), 4000)
}

// some lists the first few of items.
func some(items []string) string { return say.Some(items, 10) }
