package eval

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/crossexam/crossexam/internal/format/textenc"
)

// A Kind says what is known of a case's commit.
type Kind string

// The kinds of case. The first two are bugs.
const (
	Regression Kind = "regression" // it broke what worked on its parent
	NewCode    Kind = "new-code"   // it added code with a bug
	Ordinary   Kind = "ordinary"   // it has no known bug
)

// A Case is a commit to review, and what is known of it. No seat is shown any of it.
type Case struct {
	Repo   string `json:"repo,omitempty"` // the name of its clone below Options.Repos
	Commit string `json:"commit"`
	Kind   Kind   `json:"kind"`

	// The rest is for a bug, and only Fix is required.
	Fix     string   `json:"fix,omitempty"`     // the commit that mended it
	Package string   `json:"package,omitempty"` // the directory of Tests
	Tests   []string `json:"tests,omitempty"`   // those of Fix that fail on Commit
	File    string   `json:"file,omitempty"`    // the file that Fix mended
	Func    string   `json:"func,omitempty"`    // and its function: "Total" or "Cart.Total"
	What    string   `json:"what,omitempty"`    // for readers
}

// IsBug reports whether the commit is known to have a bug.
func (c Case) IsBug() bool { return c.Kind != Ordinary }

// String names the case for readers.
func (c Case) String() string { return strings.TrimSpace(fmt.Sprintf("%s %.10s", c.Repo, c.Commit)) }

func (c Case) validate() error {
	switch {
	case c.Commit == "":
		return errors.New(`it has no "commit"`)
	case c.Kind != Regression && c.Kind != NewCode && c.Kind != Ordinary:
		return fmt.Errorf(`its "kind" is %q: use regression, new-code or ordinary`, c.Kind)
	case c.IsBug() && c.Fix == "":
		return errors.New(`it has no "fix": name the commit that mended the bug`)
	case c.Fix == c.Commit:
		return errors.New(`its "fix" is its "commit": name the later commit that mended the bug`)
	case c.Repo != "" && !filepath.IsLocal(c.Repo):
		return fmt.Errorf(`its "repo" %q leads out of the clones: use a name such as owner/project`, c.Repo)
	case !fs.ValidPath(path.Clean(c.Package)) || !fs.ValidPath(path.Clean(c.File)):
		return errors.New(`its "package" or "file" leads out of the repository: give paths from its root`)
	}
	return nil
}

// ParseCases reads one case from each line of JSON. It passes over blank lines and unknown
// keys. An error names the first line that is wrong, or that repeats an earlier case.
func ParseCases(data []byte) ([]Case, error) {
	var cases []Case
	lineOf := map[[3]string]int{}
	for i, line := range strings.Split(textenc.Decode(data), "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		var c Case
		if err := json.Unmarshal([]byte(line), &c); err != nil {
			return nil, fmt.Errorf("line %d: want one case as a JSON object: %w", i+1, cmp.Or(textenc.Check(data), err))
		}
		if err := c.validate(); err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
		id := [3]string{c.Repo, c.Commit, c.Fix}
		if first := lineOf[id]; first > 0 {
			return nil, fmt.Errorf("line %d: it repeats line %d, and would count twice: remove one", i+1, first)
		}
		lineOf[id] = i + 1
		cases = append(cases, c)
	}
	if len(cases) == 0 {
		return nil, errNoCases
	}
	return cases, nil
}

var errNoCases = errors.New("there is no case: crossexam eval mine finds them in a repository's history")

// WriteCases writes cases in the form that [ParseCases] reads.
func WriteCases(w io.Writer, cases []Case) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	for _, c := range cases {
		if err := encoder.Encode(c); err != nil {
			return err
		}
	}
	return nil
}
