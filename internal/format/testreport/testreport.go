// Package testreport reads what other languages' test runners print: JUnit XML
// and TAP.
package testreport

import (
	"errors"
	"regexp"

	"github.com/crossexam/crossexam/internal/format/textenc"
)

// ErrNoReport means that the text holds no report of the format asked for.
var ErrNoReport = errors.New("no test report")

// A Status is how a test ended.
type Status string

// The statuses. An error is a failure; a test marked as still to do is skipped.
const (
	Pass Status = "pass"
	Fail Status = "fail"
	Skip Status = "skip"
)

// A Case is one test.
type Case struct {
	Suite   []string // the groups around it, outermost first, and then its class
	Name    string
	Status  Status
	Message string // why it failed
	File    string // as the runner wrote it, if it did
	Line    int
}

// Read reads a report of either format. Since other programs also print lines
// that begin with "ok", text counts as TAP only if it has a version, a plan or a numbered test.
func Read(data []byte) ([]Case, error) {
	cases, err := JUnit(data)
	switch {
	case !errors.Is(err, ErrNoReport):
		return cases, err
	case tapSign.MatchString(textenc.Decode(data)):
		return TAP(data)
	}
	return nil, errors.Join(err, textenc.Check(data))
}

var tapSign = regexp.MustCompile(`(?m)^(TAP version \d+|1\.\.\d+|not ok \d+\b.*|ok \d+ - .*)\s*(#.*)?$`)
