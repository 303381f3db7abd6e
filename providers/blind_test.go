package providers_test

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers"
	"github.com/crossexam/crossexam/verify"
)

// TestBlindReplies counts model-written replies to our prompts. Each archive holds
// a change, its claims, the planted defects that a quorum found, and the replies
// of four seats of one model, which had not seen the defects and ran nothing.
func TestBlindReplies(t *testing.T) {
	paths, err := filepath.Glob("testdata/blind/*.txtar")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			archive, err := txtar.ParseFile(path)
			require.NoError(t, err)
			c := blindCase{}
			for _, f := range archive.Files {
				c[f.Name] = &fstest.MapFile{Data: f.Data}
			}
			c.checkHunt(t)
			c.checkClaims(t)
		})
	}
}

type blindCase fstest.MapFS

func (c blindCase) review(t *testing.T, task panel.Task) *verify.Report {
	var v verify.Verifier
	for _, seat := range []string{"a", "b", "c", "d"} {
		v.Panel = v.Panel.With(panel.Seat{Name: seat, Skeptic: providers.Saved(c[task.String()+"/"+seat].Data)})
	}
	base, _ := fs.Sub(fstest.MapFS(c), "base")
	head, _ := fs.Sub(fstest.MapFS(c), "head")
	report, err := v.Review(t.Context(), verify.SnapshotOf(base, head), task)
	require.NoError(t, err)
	for _, b := range report.Seats {
		assert.Equal(t, panel.Answered, b.Status, b.Error)
	}
	return report
}

func (c blindCase) checkHunt(t *testing.T) {
	confirmed := c.review(t, panel.Hunt()).Confirmed
	for defect := range strings.Lines(string(c["defects"].Data)) {
		var file string
		var first, last int
		_, err := fmt.Sscan(defect, &file, &first, &last)
		require.NoError(t, err)
		i := slices.IndexFunc(confirmed, func(e verify.Entry) bool { return e.File == file && first <= e.Line && e.Line <= last })
		require.GreaterOrEqual(t, i, 0, "missed %s", defect)
		assert.Equal(t, 4, confirmed[i].Votes, defect)
		confirmed = slices.Delete(confirmed, i, i+1)
	}
	assert.Empty(t, confirmed, "false alarms")
}

func (c blindCase) checkClaims(t *testing.T) {
	var claims, got []string
	want := strings.Split(strings.TrimSpace(string(c["claims"].Data)), "\n")
	for _, line := range want {
		_, claim, _ := strings.Cut(line, " ")
		claims = append(claims, claim)
	}
	report := c.review(t, panel.Refute(claims...))
	for word, rulings := range map[string][]verify.Ruling{"holds ": report.HeldClaims, "fails ": report.FailedClaims} {
		for _, r := range rulings {
			got = append(got, word+r.Claim)
		}
	}
	assert.ElementsMatch(t, want, got)
}
