package testreport

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/crossexam/crossexam/internal/format/textenc"
)

var (
	tapPoint     = regexp.MustCompile(`^(not )?ok(?:$|\s+(?:\d+\b)?\s*(?:-\s*)?(.*))`)
	tapPlan      = regexp.MustCompile(`^1\.\.(\d+)\s*(#.*)?$`)
	tapDirective = regexp.MustCompile(`(?i)(^|\s)#\s*(skip|todo)`)
)

// TAP reads the Test Anything Protocol, subtests included. A run that bailed
// out, has no plan, or did not keep to it, is an error, beside which the cases
// so far are valid.
func TAP(data []byte) ([]Case, error) {
	r := tapReader{planned: -1}
	for line := range strings.Lines(textenc.Decode(data)) {
		if err := r.read(strings.TrimRight(line, " \t\n")); err != nil {
			return r.cases, err
		}
	}
	r.endBlock()
	switch {
	case r.planned < 0 && len(r.cases) == 0:
		return nil, fmt.Errorf("%w: found no line of TAP", ErrNoReport)
	case r.planned < 0:
		return r.cases, fmt.Errorf("the TAP output has no plan, such as 1..%d, so it may be cut short", r.ran)
	case r.planned != r.ran:
		return r.cases, fmt.Errorf("the TAP output plans %d tests, but has %d", r.planned, r.ran)
	}
	return r.cases, nil
}

type tapReader struct {
	cases        []Case
	indents      []int // of each case
	planned, ran int   // at the top level

	block       []string // the open YAML block, whose text is no TAP
	blockIndent int
	afterPoint  bool
}

func (r *tapReader) read(line string) error {
	text := strings.TrimLeft(line, " \t")
	indent := len(line) - len(text)
	if r.block != nil && (text == "" || indent >= r.blockIndent) {
		if text == "..." && indent == r.blockIndent {
			r.endBlock()
		} else {
			r.block = append(r.block, text)
		}
		return nil
	}
	r.endBlock()
	afterPoint := r.afterPoint
	r.afterPoint = false
	if m := tapPoint.FindStringSubmatch(text); m != nil {
		r.point(m[2], m[1] == "", indent)
	} else if m := tapPlan.FindStringSubmatch(line); m != nil {
		n, _ := strconv.Atoi(m[1])
		r.planned = max(r.planned, 0) + n
	} else if text == "---" && afterPoint && indent > 0 {
		r.block, r.blockIndent = []string{}, indent
	} else if strings.HasPrefix(text, "Bail out!") {
		return fmt.Errorf("the test run gave up: %s", text)
	}
	return nil
}

func (r *tapReader) endBlock() {
	if r.block != nil && r.cases[len(r.cases)-1].Status == Fail {
		r.cases[len(r.cases)-1].Message = strings.Join(r.block, "\n")
	}
	r.block = nil
}

func (r *tapReader) point(text string, ok bool, indent int) {
	c := Case{Status: Fail}
	if ok {
		c.Status = Pass
	}
	if at := tapDirective.FindStringIndex(text); at != nil {
		c.Status, text = Skip, text[:at[0]]
	}
	c.Name = strings.NewReplacer(`\#`, "#", `\\`, `\`).Replace(strings.TrimSpace(text))

	// Subtests come before their parent, further in.
	inner, skipped := 0, 0
	for i := len(r.cases) - 1; i >= 0 && r.indents[i] > indent; i-- {
		r.cases[i].Suite = append([]string{c.Name}, r.cases[i].Suite...)
		if inner++; r.cases[i].Status == Skip {
			skipped++
		}
	}
	if c.Status == Pass && inner > 0 && inner == skipped {
		c.Status = Skip
	}
	if indent == 0 {
		r.ran++
	}
	r.cases, r.indents, r.afterPoint = append(r.cases, c), append(r.indents, indent), true
}
