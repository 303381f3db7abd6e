package panel_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/crossexam/crossexam/internal/repo/diff"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/fake"
)

func added(path, text string) panel.File {
	return panel.File{Path: path, Patch: diff.Compute(nil, []byte(text))}
}

func about(files ...panel.File) panel.Assignment {
	return panel.Assignment{Subject: panel.Subject{Files: files}}
}

func TestVotersSeeNoSecretsAndFewRows(t *testing.T) {
	token := "ghp_" + strings.Repeat("a1B2", 9)
	lock := added("go.sum", "hashes\n")
	lock.Exempt = "lock file"
	voter, witness := fake.Clean(), fake.Clean()
	a := about(added("a.go", `const t = "`+token+"\"\n"), added("rows.csv", "id,name\n"+strings.Repeat("1,x\n", 5000)), lock)

	ballots := convene(t, panel.Of(voter).With(panel.Seat{Skeptic: witness, Witness: true}), a)

	seen := voter.Asked()[0].Subject.Files
	assert.Contains(t, seen[0].Patch, `const t = "[masked]"`)
	assert.Contains(t, seen[1].Patch, "+id,name\n")
	assert.Contains(t, seen[1].Patch, "of 5002 lines")
	assert.Less(t, len(seen[1].Patch), 300)
	assert.Empty(t, seen[2].Patch)
	assert.Equal(t, []panel.Gap{{File: "rows.csv", Why: "seats saw a sample"}, {File: "go.sum", Why: "not shown to seats"}}, ballots[0].Unexamined)
	assert.Equal(t, a.Subject, witness.Asked()[0].Subject)
}

// numbered returns the text of each changed line, by file, side and number.
func numbered(files []panel.File, into map[string]string) map[string]string {
	for _, f := range files {
		for line := range diff.Lines(f.Patch) {
			switch line.Op {
			case '+':
				into[fmt.Sprint(f.Path, "+", line.New)] += line.Text
			case '-':
				into[fmt.Sprint(f.Path, "-", line.Old)] += line.Text
			}
		}
	}
	return into
}

func TestSplittingDropsNothingAndKeepsLineNumbers(t *testing.T) {
	text := rapid.Map(rapid.SliceOfN(rapid.StringMatching(`([a-cé@+-]{0,6}|LONG)\n`), 0, 25), func(lines []string) string {
		return strings.ReplaceAll(strings.Join(lines, ""), "LONG", strings.Repeat("xé", 100))
	})
	rapid.Check(t, func(rt *rapid.T) {
		var files []panel.File
		for i := range rapid.IntRange(1, 4).Draw(rt, "files") {
			files = append(files, panel.File{Path: fmt.Sprint(i, ".go"), Patch: diff.Compute([]byte(text.Draw(rt, "old")), []byte(text.Draw(rt, "new")))})
		}
		skeptic, budget := fake.Clean(), rapid.IntRange(60, 600).Draw(rt, "budget")
		convene(t, panel.Panel{Seats: []panel.Seat{{Skeptic: skeptic, Budget: budget}}, MaxParts: 10_000}, about(files...))

		seen := map[string]string{}
		for _, a := range skeptic.Asked() {
			size := 0
			for _, f := range a.Subject.Files {
				size += len(f.Patch)
			}
			require.LessOrEqual(rt, size, budget+80, "a part is over its budget")
			numbered(a.Subject.Files, seen)
		}
		require.Equal(rt, numbered(files, map[string]string{}), seen)
	})
}

func TestASeatThatMissesAPartIsAbsentThoughItsFindingsCount(t *testing.T) {
	skeptic := script(fake.Step{Findings: []panel.Finding{defect}}, fake.Step{Err: errors.New("overloaded")})
	a := about(added("a.go", strings.Repeat("a\n", 30)), added("b.go", strings.Repeat("b\n", 30)))
	p := panel.Panel{Seats: []panel.Seat{{Skeptic: skeptic, Budget: 200}}}

	b := convene(t, p, a)[0]
	assert.Equal(t, "part 2 of 2: overloaded", b.Error)
	assert.Equal(t, []panel.Finding{defect}, b.Findings)

	p.MaxParts = 1
	b = convene(t, p, a)[0]
	assert.True(t, b.Stopped)
	assert.Zero(t, b.Attempts)
	assert.Contains(t, b.Error, "makes 2 parts, and a seat takes 1")
}

func TestASeatIsShownOnlyItsPaths(t *testing.T) {
	web, docs := fake.Clean(), fake.Clean()
	p := panel.Panel{Seats: []panel.Seat{{Skeptic: web, Paths: []string{"web/**"}}, {Skeptic: docs, Paths: []string{"docs/**"}}}}
	ballots := convene(t, p, about(added("a.go", "a\n"), added("web/ui/b.ts", "b\n")))
	assert.Equal(t, []panel.File{added("web/ui/b.ts", "b\n")}, web.Asked()[0].Subject.Files)
	assert.Equal(t, panel.Skipped, ballots[1].Status)
}
