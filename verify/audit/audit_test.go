package audit_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/fake"
	"github.com/crossexam/crossexam/quorum"
	"github.com/crossexam/crossexam/render"
	"github.com/crossexam/crossexam/verify"
	"github.com/crossexam/crossexam/verify/audit"
	"github.com/crossexam/crossexam/verify/history"
)

const (
	trailFile = ".crossexam/audit/trail.jsonl"
	eachSaves = 10
)

func TestMain(m *testing.M) {
	dir := os.Getenv("AUDIT_TEST_DIR")
	if dir == "" {
		os.Exit(m.Run())
	}
	for i := range eachSaves {
		report := &verify.Report{Outcome: verify.Pass, Description: fmt.Sprint(os.Getpid(), "-", i)}
		if _, err := (history.Rounds{Dir: dir}).Save(report, render.Markdown{}.Document); err != nil {
			log.Fatal(err)
		}
		if _, err := (audit.Trail{Root: dir}).AddReport(context.Background(), report); err != nil {
			log.Fatal(err)
		}
	}
}

var (
	overflow = panel.Finding{ID: "overflow", Title: `The <sum> "wraps" around`, File: "pay/sum.py", Line: 1}
	leak     = panel.Finding{ID: "leak", Title: "A file handle is never closed", File: "pay/sum.py", Line: 2}
)

// review has the seats a, b and so on review one change.
func review(t testing.TB, skeptics ...panel.Skeptic) *verify.Report {
	var v verify.Verifier
	for i, s := range skeptics {
		v.Panel = v.Panel.With(panel.Seat{Name: string(rune('a' + i)), Skeptic: s})
	}
	snap := verify.SnapshotOf(nil, testrepo.FS(testrepo.Files{"pay/sum.py": "total = a + b\nf = open(name)\nONLY_IN_THE_PATCH = 1\n"}))
	report, err := v.Review(t.Context(), snap, panel.Hunt())
	require.NoError(t, err)
	return report
}

func add(t testing.TB, trail audit.Trail, report *verify.Report) audit.Record {
	record, err := trail.AddReport(t.Context(), report)
	require.NoError(t, err)
	return record
}

// stored returns the lines of a trail of n records.
func stored(t testing.TB, n int) []string {
	trail := audit.Trail{Root: t.TempDir()}
	for i := range n {
		_, err := trail.AddStep(t.Context(), audit.Step{Round: i + 1})
		require.NoError(t, err)
	}
	return slices.Collect(strings.Lines(testrepo.Contents(t, trail.Root)[trailFile]))
}

func holding(t testing.TB, lines ...string) audit.Trail {
	return audit.Trail{Root: testrepo.Write(t, t.TempDir(), testrepo.Files{trailFile: strings.Join(lines, "")})}
}

func TestARecordHoldsTheReviewAndNoSecret(t *testing.T) {
	trail, key := audit.Trail{Root: t.TempDir()}, "ghp_"+strings.Repeat("a1", 18)
	report := review(t, fake.Finds(overflow))
	report.Notes = []string{"the key is " + key, strings.Repeat("long ", 20_000)}
	record := add(t, trail, report)
	add(t, trail, review(t, fake.Clean()))

	shown, err := trail.Show(strings.ToUpper(record.ID()))
	require.NoError(t, err)
	assert.Equal(t, report.Confirmed, shown.Report.Confirmed)
	assert.Equal(t, report.Seats[0].Findings, shown.Report.Seats[0].Findings)
	files := testrepo.Contents(t, trail.Root)
	assert.Len(t, files, 2)
	assert.NotContains(t, files[trailFile], key)
	assert.NotContains(t, files[trailFile], "ONLY_IN_THE_PATCH")
	assert.Contains(t, report.Diff[0].Patch, "ONLY_IN_THE_PATCH", "the caller's report is left alone")

	_, err = trail.Show("zzz")
	assert.ErrorContains(t, err, "no record")
	_, err = trail.AddReport(t.Context(), &verify.Report{})
	assert.Error(t, err)
}

func TestSearch(t *testing.T) {
	trail := audit.Trail{Root: t.TempDir()}
	failed, passed := add(t, trail, review(t, fake.Finds(overflow))), add(t, trail, review(t, fake.Clean(), fake.Clean()))
	both := []string{failed.Hash, passed.Hash}
	for q, want := range map[audit.Query][]string{
		{}:                                 both,
		{Text: `<SUM> "wraps"`}:            both[:1],
		{Text: "fingerprint"}:              nil, // a key of the stored form
		{Seat: "b"}:                        both[1:],
		{Outcome: verify.Fail}:             both[:1],
		{Outcome: verify.Fail, Seat: "b"}:  nil,
		{File: "pay/"}:                     both,
		{File: "*.go"}:                     nil,
		{Since: failed.Time}:               both,
		{Until: failed.Time}:               nil,
		{Since: time.Now().Add(time.Hour)}: nil,
	} {
		found, err := trail.Search(q)
		require.NoError(t, err)
		var got []string
		for _, r := range found {
			got = append(got, r.Hash)
		}
		assert.Equal(t, want, got, "%+v", q)
	}
	_, err := trail.Search(audit.Query{Outcome: "passed"})
	assert.ErrorContains(t, err, "unknown outcome")
}

func TestIndependenceAndErrorRate(t *testing.T) {
	trail, ctx := audit.Trail{Root: t.TempDir()}, t.Context()
	failed := review(t, fake.Finds(overflow, leak), fake.Finds(overflow), fake.Fails(os.ErrClosed))
	add(t, trail, failed)
	rerun := add(t, trail, failed)
	clean := review(t, fake.Clean(), fake.Clean(), fake.Clean())
	for range 4 {
		add(t, trail, clean)
	}
	for _, text := range []string{"It lost a cent", "It paid twice"} {
		_, err := trail.AddEscape(ctx, audit.Escape{Run: "last", Description: text})
		require.NoError(t, err)
	}
	_, err := trail.AddEscape(ctx, audit.Escape{Run: rerun.ID(), Description: "x"})
	assert.ErrorContains(t, err, "nothing escaped it")

	in, err := trail.Independence()
	require.NoError(t, err)
	assert.Equal(t, 4, in.Defects)
	assert.Equal(t, []audit.Catch{{Seat: "a", Asked: 4, Caught: 2, Alone: 1}, {Seat: "b", Asked: 4, Caught: 1}, {Seat: "c", Asked: 2}}, in.Seats)
	assert.Equal(t, quorum.Overlap{A: "a", B: "b", Both: 1, OnlyA: 1, Neither: 2}, in.Pairs[0])
	rate, err := trail.ErrorRate()
	require.NoError(t, err)
	assert.Equal(t, audit.ErrorRate{Passes: 4, Escaped: 1, Rate: 0.25}, rate)
}

func TestTamperingIsDetected(t *testing.T) {
	l := stored(t, 3)
	for name, tc := range map[string]struct {
		lines []string
		sound int
	}{
		"edited":                {[]string{l[0], strings.Replace(l[1], `"round":2`, `"round":5`, 1), l[2]}, 2},
		"last edited":           {[]string{l[0], l[1], strings.Replace(l[2], `"round":3`, `"round":5`, 1)}, 2},
		"last edited, no break": {[]string{l[0], l[1], strings.TrimSpace(strings.Replace(l[2], `"round":3`, `"round":5`, 1))}, 2},
		"last garbled":          {[]string{l[0], l[1], l[2][:40] + "\n"}, 2},
		"removed":               {[]string{l[0], l[2]}, 2},
		"first removed":         {l[1:], 2},
		"moved":                 {[]string{l[1], l[0], l[2]}, 3},
		"passed off as torn":    {[]string{l[0], l[1][:40] + "\t# torn\n", l[2]}, 2},
	} {
		t.Run(name, func(t *testing.T) {
			trail := holding(t, tc.lines...)
			found, err := trail.Search(audit.Query{})
			assert.ErrorIs(t, err, audit.ErrDamaged)
			assert.Len(t, found, tc.sound)

			add(t, trail, &verify.Report{Outcome: verify.Pass})
			n, _, err := trail.Verify()
			assert.ErrorIs(t, err, audit.ErrDamaged, "adding must not hide it")
			assert.Equal(t, tc.sound+1, n)
		})
	}
}

func TestATornRecordLosesOnlyItself(t *testing.T) {
	l := stored(t, 2)
	for _, cut := range []int{1, 11, 60, len(l[1]) - 3, len(l[1]) - 2, len(l[1]) - 1} {
		for _, before := range []string{"", l[0]} {
			want := strings.Count(before, "\n")
			if cut == len(l[1])-1 && before == "" {
				continue // whole, and then not the first
			} else if cut == len(l[1])-1 {
				want++ // only its line break is missing
			}
			trail := holding(t, before, l[1][:cut])
			for range 3 {
				n, _, err := trail.Verify()
				require.NoError(t, err, "cut at %d", cut)
				assert.Equal(t, want, n, "cut at %d", cut)
				add(t, trail, &verify.Report{Outcome: verify.Pass})
				want++
			}
		}
	}
}

func TestEightProcessesLoseNothing(t *testing.T) {
	dir := t.TempDir()
	var children []*exec.Cmd
	for range 8 {
		child := exec.Command(os.Args[0])
		child.Env, child.Stderr = append(os.Environ(), "AUDIT_TEST_DIR="+dir), os.Stderr
		require.NoError(t, child.Start())
		children = append(children, child)
	}
	for _, child := range children {
		require.NoError(t, child.Wait())
	}
	records, err := audit.Trail{Root: dir}.Search(audit.Query{})
	require.NoError(t, err)
	recorded, saved := map[string]bool{}, map[string]bool{}
	for _, r := range records {
		recorded[r.Report.Description] = true
	}
	for name, text := range testrepo.Contents(t, filepath.Join(dir, "plans")) {
		if strings.HasSuffix(name, ".json") {
			report, err := verify.ReadReport(strings.NewReader(text))
			require.NoError(t, err)
			saved[report.Description] = true
		}
	}
	assert.Len(t, recorded, 8*eachSaves)
	assert.Equal(t, recorded, saved)
}

func TestNoWriteFollowsALink(t *testing.T) {
	for _, link := range []string{".crossexam", ".crossexam/audit", trailFile, ".crossexam/audit/trail.lock"} {
		dir, outside := t.TempDir(), t.TempDir()
		target := outside
		if filepath.Ext(link) != "" && link != ".crossexam" {
			target = filepath.Join(outside, "file")
		}
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, link)), 0o777))
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Skip(err)
		}
		_, err := audit.Trail{Root: dir}.AddStep(t.Context(), audit.Step{})
		assert.Error(t, err, link)
		assert.Empty(t, testrepo.Contents(t, outside), link)
	}
}

// FuzzTrail checks that whatever a trail holds, a record that is added can be found.
func FuzzTrail(f *testing.F) {
	for _, seed := range append(stored(f, 1), "", "{", "\n\n", "x\t# torn\n", `{"schema":9,"hash":"a"}`) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		trail := holding(t, text)
		record := add(t, trail, &verify.Report{Outcome: verify.Pass})
		_, head, _ := trail.Verify()
		assert.Equal(t, record.Hash, head)
		_, _ = trail.Independence()
	})
}
