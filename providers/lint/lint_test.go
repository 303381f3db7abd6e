//go:build unix

package lint_test

import (
	"fmt"
	"maps"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/lint"
)

type files = testrepo.Files

// hear puts an edit of base to a seat, and gives each finding as "file:line
// rule", with a question mark if it is suspected.
func hear(t *testing.T, seat panel.Seat, base, edit files) (panel.Ballot, []string) {
	t.Helper()
	a := panel.Assignment{Trees: panel.Trees{Base: testrepo.FS(base), Head: testrepo.FS(base, edit)}}
	for _, name := range slices.Sorted(maps.Keys(edit)) {
		a.Subject.Files = append(a.Subject.Files, panel.File{Path: name})
	}
	ballots, err := panel.Panel{Seats: []panel.Seat{seat}}.Convene(t.Context(), a, nil)
	require.NoError(t, err)
	var found []string
	for _, f := range ballots[0].Findings {
		assert.Contains(t, lint.Rules(), f.Rule)
		found = append(found, fmt.Sprintf("%s:%d %s%s", f.File, f.Line, f.Rule, map[bool]string{true: "?"}[f.Suspected]))
	}
	return ballots[0], found
}

// linter reports each line of a.py that holds "eval", by an absolute URI.
const linter = `printf '{"runs":[{"results":['
grep -n eval a.py | cut -d: -f1 | while read -r n; do
	printf '%s{"ruleId":"eval","message":{"text":"eval"},"locations":[{"physicalLocation":{"artifactLocation":{"uri":"file://%s/a.py"},"region":{"startLine":%d}}}]}' "$comma" "$PWD" "$n"
	comma=,
done
printf ']}]}'; ! grep -q eval a.py`

func TestSARIFLessTheBase(t *testing.T) {
	seat, edit := lint.SARIF("sh lint.sh", nil), files{"a.py": "eval(new)\nx = 1\neval(old)\n"}
	b, found := hear(t, seat, files{"lint.sh": linter, "a.py": "x = 1\neval(old)\n"}, edit)
	assert.Equal(t, []string{"a.py:1 lint"}, found)
	assert.Equal(t, []string{"a.py"}, b.Examined)

	edit["lint.sh"] = linter
	_, found = hear(t, seat, files{"a.py": "x = 1\neval(old)\n"}, edit)
	assert.Equal(t, []string{"a.py:1 lint", "a.py:3 lint?"}, found, "the change brings the linter")
}

func TestSARIFVouchesForTheFilesItLists(t *testing.T) {
	seat := lint.SARIF(`echo '{"runs":[{"results":[],"artifacts":[{"location":{"uri":"a.py"}}]}]}' > out.sarif`, &lint.Options{Report: "*.sarif"})
	b, _ := hear(t, seat, nil, files{"a.py": "", "b.rs": ""})
	assert.Equal(t, []string{"a.py"}, b.Examined)
	require.Len(t, b.Unexamined, 1)
	assert.Equal(t, "b.rs", b.Unexamined[0].File)
}

func TestSilenceIsNotClean(t *testing.T) {
	stale := files{"junit.xml": `<testsuite><testcase name="old"/></testsuite>`}
	for want, seat := range map[string]panel.Seat{
		"no SARIF":             lint.SARIF("true", nil),
		"failed with status 2": lint.SARIF(`echo '{"runs":[{"results":[]}]}'; exit 2`, nil),
		"could not be started": lint.Test("./missing", nil),
		"no test that ran":     lint.Test(`echo '<testsuite><testcase><skipped/></testcase></testsuite>'`, nil),
		"damaged":              lint.Test(`echo '<testsuite><testcase'`, nil),
		"plans 2 tests":        lint.Test(`printf '1..2\nok 1\n'`, nil),
		"no test report":       lint.Test("true", &lint.Options{Report: "junit.xml"}),
		"from the tree's root": lint.Test("true", &lint.Options{Report: "../junit.xml"}),
		"no command":           lint.Test(" ", nil),
	} {
		b, _ := hear(t, seat, stale, files{"a.py": ""})
		assert.Equal(t, panel.Absent, b.Status, want)
		assert.Contains(t, b.Error, want)
	}
}

func TestExitStatus(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "dummy")
	seat := lint.Test(`test -z "$OPENAI_API_KEY" && grep -q good a.py`, nil)
	for _, c := range []struct {
		before, after string
		want          []string
		vouches       bool
	}{
		{"bad", "good", nil, true},
		{"good", "bad", []string{"a.py:1 test-fails"}, true},
		{"bad", "bad too", []string{"a.py:1 already-failing?"}, false},
	} {
		b, found := hear(t, seat, files{"a.py": c.before}, files{"a.py": c.after})
		assert.Equal(t, c.want, found, c.after)
		assert.Equal(t, c.vouches, len(b.Examined) == 1, c.after)
	}

	flaky := lint.Test(`! mkdir "$STATE/once"`, &lint.Options{Env: []string{"STATE=" + t.TempDir()}})
	_, found := hear(t, flaky, nil, files{"a.py": ""})
	assert.Equal(t, []string{"a.py:1 test-flaky?"}, found)
}

func TestNodesOwnRunner(t *testing.T) {
	if exec.Command("node", "--test-reporter=junit", "--eval", "").Run() != nil {
		t.Skip("needs Node.js with the JUnit reporter")
	}
	base := files{"two.js": "exports.two = 2\n", "two.test.js": `const test = require('node:test'), assert = require('node:assert')
test('was broken', () => assert.fail())
test('is two', () => assert.equal(require('./two').two, 2))
`}
	for _, reporter := range []string{"junit", "tap"} {
		b, found := hear(t, lint.Test("node --test --test-reporter="+reporter, nil), base, files{"two.js": "exports.two = 3\n"})
		require.Equal(t, []string{"two.test.js:2 already-failing?", "two.test.js:3 test-fails"}, found, reporter)
		assert.True(t, strings.HasSuffix(b.Findings[1].Title, "is two fails"), b.Findings[1].Title)
	}
}

func TestSandbox(t *testing.T) {
	testrepo.NeedSandbox(t)
	outside := testrepo.Write(t, t.TempDir(), files{"canary": ""})
	b, found := hear(t, lint.Test("test -f a.py && test ! -f "+outside+"/canary", &lint.Options{Sandbox: true}), nil, files{"a.py": ""})
	assert.Empty(t, found)
	assert.Equal(t, []string{"a.py"}, b.Examined)
}
