package config_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/verify"
	"github.com/crossexam/crossexam/verify/audit"
	"github.com/crossexam/crossexam/verify/config"
)

// ours has a witness that objects to every change, and a voter that objects to none.
var ours = config.Registry{
	Rules:  []string{"licence"},
	Lenses: map[string]panel.Lens{"privacy": panel.Brief{Name: "privacy", Focus: "Follow the personal data."}},
	Kinds: map[string]config.Kind{
		"headers": {Witness: true, New: func(licence string, _ *config.Config) (panel.Skeptic, error) {
			return panel.SkepticFunc(func(_ context.Context, a panel.Assignment) (panel.Reply, error) {
				file := a.Subject.Files[0].Path
				f := panel.Finding{ID: "header", Rule: "licence", File: file, Title: "No " + licence + " header"}
				return panel.Reply{Findings: []panel.Finding{f}, Examined: []string{file}}, nil
			}), nil
		}},
		"lenient": {New: func(string, *config.Config) (panel.Skeptic, error) {
			return panel.SkepticFunc(func(_ context.Context, a panel.Assignment) (panel.Reply, error) {
				return panel.Reply{FailedAttacks: []string{a.Brief.Focus}}, nil
			}), nil
		}},
	},
}

func TestSettingsUseRegisteredNames(t *testing.T) {
	t.Parallel()
	settings := "seats: [headers:MIT, privacy=lenient]\nactions: {licence: fail}\n"
	dir := testrepo.New(t, testrepo.Files{".crossexam.yaml": settings}, testrepo.Files{"a.py": "x = 1\n"})

	result, err := config.Runner{Registry: ours, Save: true}.Review(t.Context(), verify.Request{Dir: dir})
	require.NoError(t, err)
	require.Len(t, result.Report.Confirmed, 1)
	assert.Equal(t, "No MIT header", result.Report.Confirmed[0].Title)
	assert.Equal(t, "privacy", result.Report.Seats[1].Name)
	assert.Equal(t, []string{"Follow the personal data."}, result.Report.Seats[1].FailedAttacks)
	assert.FileExists(t, result.Document)
	_, err = audit.Trail{Root: dir}.Show(result.Record.ID())
	require.NoError(t, err)

	_, err = config.Run(t.Context(), verify.Request{Dir: dir})
	for _, unknown := range []string{`"headers" is no kind`, `unknown lens "privacy"`, "no witness has this rule"} {
		assert.ErrorContains(t, err, unknown, "a registry is no global state")
	}
}

func TestAResultThatCannotBeSavedIsStillReturned(t *testing.T) {
	t.Parallel()
	dir := testrepo.New(t, testrepo.Files{".crossexam.yaml": "seats: [lenient]", "plans": ""}, testrepo.Files{"a.py": "x\n"})
	result, err := config.Runner{Registry: ours, Save: true}.Review(t.Context(), verify.Request{Dir: dir})
	require.ErrorIs(t, err, config.ErrNotSaved)
	assert.Equal(t, verify.Pass, result.Report.Outcome)
}

func TestWhatConfigureSetsIsPutToTheSeats(t *testing.T) {
	t.Parallel()
	dir := testrepo.New(t, testrepo.Files{".crossexam.yaml": "seats: [lenient]"}, testrepo.Files{"a.py": "x = 1\n"})
	for task, set := range map[string]func(*verify.Request){
		"refute": func(req *verify.Request) { req.Claims = append(req.Claims, "x is 2") },
		"check": func(req *verify.Request) {
			req.Candidates = []panel.Finding{{ID: "one", File: "a.py", Title: "x is 1"}}
		},
	} {
		req := verify.Request{Dir: dir, Configure: func(_ fs.FS, req *verify.Request) error { set(req); return nil }}
		review, err := config.Runner{Registry: ours}.Open(t.Context(), req)
		require.NoError(t, err)
		viaRunner, errRunner := review.Run(t.Context())
		viaSteps, errSteps := review.Verifier.Review(t.Context(), review.Snapshot, req.Task())
		viaVerifier, errVerifier := review.Verifier.Run(t.Context(), req)
		require.NoError(t, errors.Join(errRunner, errSteps, errVerifier, review.Close()))
		for _, report := range []*verify.Report{viaRunner, viaSteps, viaVerifier} {
			assert.Equal(t, task, report.Task)
			assert.NotEqual(t, verify.Pass, report.Outcome, "the seat ruled on nothing")
		}
	}
}

func ExampleRegistry() {
	registry := config.Registry{Lenses: map[string]panel.Lens{
		"privacy": panel.Brief{Name: "privacy", Focus: "Follow the personal data."},
	}}
	settings, _ := registry.Load(fstest.MapFS{
		".crossexam.yaml": {Data: []byte("seats: [vet, tests, privacy=cmd:./ask.sh]")},
	})
	v, _ := settings.Verifier(nil)
	for _, seat := range v.Panel.Seats {
		fmt.Println(seat.Name, seat.Witness)
	}
	// Output:
	// vet true
	// tests true
	// privacy false
}
