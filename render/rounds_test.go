package render_test

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/fake"
	"github.com/crossexam/crossexam/render"
	"github.com/crossexam/crossexam/verify"
	"github.com/crossexam/crossexam/verify/history"
)

const first = "plans/adversarial-reviews/implementation-validation"

// checklist saves the reports in turn, and returns the last one's checklist.
func checklist(t *testing.T, dir string, reports ...*verify.Report) (list string) {
	for _, r := range reports {
		path, err := history.Rounds{Dir: dir}.Save(r, render.Markdown{}.Document)
		require.NoError(t, err)
		document, err := os.ReadFile(path)
		require.NoError(t, err)
		_, list, _ = strings.Cut(string(document), "## Actions Taken\n\n")
	}
	return list
}

func TestChecklist(t *testing.T) {
	reworded := zero
	reworded.ID, reworded.Line, reworded.Title = "empty-panic", 4, "An empty slice makes Mean divide by zero"
	witness := func(s panel.Skeptic) *verify.Report {
		return hunt(t, verify.Verifier{Panel: panel.Panel{Seats: []panel.Seat{{Name: "tests", Skeptic: s, Witness: true}}}})
	}
	waiving := all(fake.Finds(zero))
	waiving.Terms.Waivers = []verify.Waiver{{Reason: "never empty", Finding: failed(t).Confirmed[0].Finding}}
	nobody, refuted := hunt(t, all(fake.Fails(errTimedOut))), refute(t, all(fake.Refutes(1)), "Mean never panics")
	const ticked, open = "- [x] 🟠 Fix `divide-by-zero`", "(from round 1: not examined in this round)"

	for name, c := range map[string]struct {
		rounds []*verify.Report
		want   string
	}{
		"fixed":                 {[]*verify.Report{failed(t), passed(t)}, ticked},
		"fixed, with a new one": {[]*verify.Report{failed(t), hunt(t, all(fake.Finds(overflow)))}, ticked},
		"fixed a round later":   {[]*verify.Report{failed(t), nobody, passed(t)}, ticked},
		"a test mended":         {[]*verify.Report{witness(fake.Finds(zero)), witness(fake.Clean())}, ticked},
		"ticked only once":      {[]*verify.Report{failed(t), passed(t), passed(t)}, "_None._"},
		"still there":           {[]*verify.Report{failed(t), failed(t)}, "- [ ] 🟠 Fix `divide-by-zero`"},
		"reworded and moved":    {[]*verify.Report{failed(t), hunt(t, all(fake.Finds(reworded)))}, "- [ ] 🟠 Fix `empty-panic`"},
		"outvoted":              {[]*verify.Report{failed(t), hunt(t, seats(fake.Finds(zero), fake.Clean(), fake.Clean()))}, "now unconfirmed"},
		"waived":                {[]*verify.Report{failed(t), hunt(t, waiving)}, "waived"},
		"nobody answered":       {[]*verify.Report{failed(t), nobody}, open},
		"only tools looked":     {[]*verify.Report{failed(t), witness(fake.Clean())}, open},
		"no tool looked":        {[]*verify.Report{witness(fake.Finds(zero)), passed(t)}, open},
		"another task":          {[]*verify.Report{failed(t), refute(t, all(fake.Clean()), "Mean is pure")}, open},
		"another change":        {[]*verify.Report{failed(t), reviewOf(t, all(fake.Clean()), panel.Hunt(), testrepo.Files{"b.go": "package b\n"})}, open},
		"a claim now holds":     {[]*verify.Report{refuted, refute(t, all(fake.Clean()), "Mean never panics")}, "- [x] 🟠 Make the claim hold"},
		"a claim was dropped":   {[]*verify.Report{refuted, passed(t)}, open},
	} {
		t.Run(name, func(t *testing.T) {
			list := checklist(t, t.TempDir(), c.rounds...)
			assert.Contains(t, list, c.want)
			assert.Equal(t, strings.Contains(c.want, "[x]"), strings.Contains(list, "[x]"), list)
		})
	}
}

func TestRoundsOverwriteNothing(t *testing.T) {
	older := testrepo.Files{first + ".md": "by hand", first + "-r9.md": "by hand", first + "-r9.json": `{"schema": 99}`}
	dir := testrepo.Write(t, t.TempDir(), older)
	assert.Contains(t, checklist(t, dir, failed(t)), "round 9 yourself; its record is unreadable: it has schema 99")

	files := testrepo.Contents(t, dir)
	saved, err := verify.ReadReport(strings.NewReader(files[first+"-r10.json"]))
	require.NoError(t, err)
	assert.Equal(t, failed(t).Confirmed, saved.Confirmed)
	delete(files, first+"-r10.json")
	delete(files, first+"-r10.md")
	assert.Equal(t, older, files)
}

func TestRoundsAreNoPartOfAChange(t *testing.T) {
	dir := testrepo.New(t, testrepo.Files{"go.mod": testrepo.GoMod})
	testrepo.Write(t, dir, testrepo.Files{"mean.go": meanSource})
	for _, milestone := range []string{"", "m1", "m1", ""} {
		r, err := all(fake.Clean()).Run(t.Context(), verify.Request{Dir: dir, Base: "HEAD"})
		require.NoError(t, err)
		assert.Equal(t, []string{"mean.go"}, r.Files)
		_, err = render.Rounds{Dir: dir, Milestone: milestone}.Save(r)
		require.NoError(t, err)
	}
	assert.FileExists(t, filepath.Join(dir, "plans/active_milestones/m1/adversarial-reviews/implementation-validation-r2.md"))
}

func TestRoundsRefuse(t *testing.T) {
	dir, outside := t.TempDir(), t.TempDir()
	for _, milestone := range []string{"../../x", "a/b", ".hidden", "m1\n", "two words", strings.Repeat("m", 101)} {
		_, err := render.Rounds{Dir: dir, Milestone: milestone}.Save(passed(t))
		assert.ErrorContains(t, err, "milestone")
	}
	assert.Empty(t, testrepo.Contents(t, dir))

	_, err := render.Rounds{Dir: testrepo.Write(t, t.TempDir(), testrepo.Files{"plans": "a file"})}.Save(passed(t))
	assert.ErrorContains(t, err, "not saved")

	if err := os.Symlink(outside, filepath.Join(dir, "plans")); err != nil {
		t.Skip("there are no symbolic links: ", err)
	}
	_, err = render.Rounds{Dir: dir}.Save(passed(t))
	assert.ErrorContains(t, err, "not saved")
	assert.Empty(t, testrepo.Contents(t, outside))
}

func TestEightProcessesLoseNoRound(t *testing.T) {
	const processes, each, dirVar = 8, 5, "RENDER_TEST_DIR"
	if dir := os.Getenv(dirVar); dir != "" {
		for i := range each {
			checklist(t, dir, &verify.Report{Outcome: verify.Pass, Headline: fmt.Sprintf("Run %d of process %d.", i, os.Getpid())})
		}
		return
	}
	dir := t.TempDir()
	var children []*exec.Cmd
	for range processes {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), dirVar+"="+dir)
		require.NoError(t, child.Start())
		children = append(children, child)
	}
	for _, child := range children {
		require.NoError(t, child.Wait())
	}
	files := testrepo.Contents(t, dir)
	assert.Len(t, files, 2*processes*each)
	assert.Contains(t, files, fmt.Sprintf("%s-r%d.md", first, processes*each))
	everything := strings.Join(slices.Collect(maps.Values(files)), "")
	for _, child := range children {
		for i := range each {
			assert.Equal(t, 2, strings.Count(everything, fmt.Sprintf("Run %d of process %d.", i, child.Process.Pid)))
		}
	}
}
