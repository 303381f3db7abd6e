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
		a.Subject.Files = append(a.Subject.Files, panel.File{Path: name, Deleted: edit[name] == testrepo.Gone})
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

// runner prints JUnit XML for the lines "NAME [fail|skip]" of each test file
// that loads, which is one whose namesake in lib is not broken.
const runner = `echo '<testsuite>'
for f in tests/*.txt; do
	grep -qs broken "lib/${f#tests/}" && continue
	while read -r name how; do
		case $how in fail) how='<failure>wrong</failure>'; status=1;; skip) how='<skipped/>';; esac
		echo "<testcase classname='$(basename "$f" .txt)' name='$name'>$how</testcase>"
	done < "$f"
done
echo '</testsuite>'; exit ${status:-0}`

func TestEveryTestThatPassedIsAccountedFor(t *testing.T) {
	const price, clock, lib = "tests/price.txt", "tests/clock.txt", "lib/price.txt"
	green := files{"run.sh": runner, price: "net\ngross\n", clock: "ticks\n", lib: "fine"}
	red := maps.Clone(green)
	red[clock] = "ticks\nleap fail\nzone fail\n"
	for name, c := range map[string]struct {
		base, edit files
		want       string
	}{
		"vanished beside old failures": {red, files{lib: "broken"}, "already-failing test-removed"},
		"vanished from an edited file": {green, files{lib: "broken", price: "net\ngross\ntax\n"}, "test-removed"},
		"vanished beside new tests":    {green, files{lib: "broken", clock: "ticks\na\nb\nc\n"}, "test-removed"},
		"newly skipped":                {green, files{price: "net skip\ngross\n"}, "test-removed"},
		"no report any more":           {green, files{"run.sh": "true", "package.json": "{}"}, "test-removed"},
		"deleted":                      {green, files{price: "net\n"}, "test-retired"},
		"deleted with its file":        {green, files{price: testrepo.Gone}, "test-retired"},
		"failing tests skipped":        {red, files{clock: "ticks\nleap skip\nzone skip\n"}, "test-retired"},
		"renamed":                      {green, files{price: "netto\ngross\n"}, ""},
		"moved to another file":        {green, files{price: "gross\n", clock: "ticks\nnet\n"}, ""},
		"mended":                       {red, files{clock: "ticks\nleap\nzone\n"}, ""},
		"two failures with one cause":  {green, files{price: "net fail\ngross fail\n"}, "test-fails"},
	} {
		b, _ := hear(t, lint.Test("sh run.sh", nil), c.base, c.edit)
		var rules []string
		for _, f := range b.Findings {
			rules = append(rules, f.Rule)
			assert.Equal(t, f.Rule == lint.RuleTestRemoved, f.Escalates, name)
		}
		assert.Equal(t, c.want, strings.Join(rules, " "), name)
		assert.Len(t, b.Examined, len(c.edit), name)
	}
}

func TestALintersWarningsAreHeard(t *testing.T) {
	const rules = `{"id":"r"}`
	for _, c := range []struct {
		rules, warning string
		examined       []string
		noted          bool
	}{
		{"", `"message":{"text":"no rule was loaded"}`, nil, true},
		{rules, `"message":{"text":"an option is deprecated"}`, []string{"a.py", "b.py"}, true},
		{rules, `"message":{"text":"skipped a.py: too large"}`, []string{"b.py"}, true},
		{rules, `"message":{"text":"cannot parse"},"locations":[{"physicalLocation":{"artifactLocation":{"uri":"b.py"}}}]`, []string{"a.py"}, false},
		{"", `"level":"note","message":{"text":"done"}`, []string{"a.py", "b.py"}, false},
	} {
		log := `{"runs":[{"results":[],"tool":{"driver":{"rules":[` + c.rules + `]}},"invocations":[{"toolExecutionNotifications":[{` + c.warning + `}]}]}]}`
		b, _ := hear(t, lint.SARIF("cat log", nil), files{"log": log}, files{"a.py": "", "b.py": ""})
		assert.ElementsMatch(t, c.examined, b.Examined, c.warning)
		assert.Equal(t, c.noted, len(b.Notes) > 0, c.warning)
	}
}

func TestSandbox(t *testing.T) {
	testrepo.NeedSandbox(t)
	outside := testrepo.Write(t, t.TempDir(), files{"canary": ""})
	b, found := hear(t, lint.Test("test -f a.py && test ! -f "+outside+"/canary", &lint.Options{Sandbox: true}), nil, files{"a.py": ""})
	assert.Empty(t, found)
	assert.Equal(t, []string{"a.py"}, b.Examined)
}
