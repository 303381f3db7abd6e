package verify_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/contract/probe"
	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/fake"
	"github.com/crossexam/crossexam/verify"
)

func TestProbeTakesItsBaseFromGit(t *testing.T) {
	c, err := contract.Parse([]byte(`
feature: Keys
criteria:
  - {name: a, description: It is there, exists: {command: test -f a}, substantive: {command: "true"}, wired: {command: "true"}, functional: {command: "true"}}
invariants: {no_secret_patterns: ['tok_\w+']}
`))
	require.NoError(t, err)
	dir := testrepo.New(t, files{".gitignore": ".env\n", "svc/a": "a\n"}, files{"svc/old": "tok_old\n"})
	testrepo.Write(t, dir, files{"svc/.env": "tok_ignored\n"})
	plain := testrepo.Write(t, t.TempDir(), files{"a": "a\n"})

	for _, want := range []struct {
		req    verify.Request
		status probe.Status
	}{
		{verify.Request{Dir: filepath.Join(dir, "svc"), Base: "HEAD"}, probe.Pass},
		{verify.Request{Dir: filepath.Join(dir, "svc"), Base: "HEAD~1"}, probe.Fail},
		{verify.Request{Dir: plain}, probe.Pass},
	} {
		result, err := verify.Probe(t.Context(), want.req, c, nil)
		require.NoError(t, err)
		assert.Equal(t, want.status, result.Status(), "%+v", result)
	}
}

func TestAPanelJudgesProse(t *testing.T) {
	for want, p := range map[probe.Status]panel.Panel{
		probe.Pass:    panel.Of(fake.Clean()),
		probe.Fail:    panel.Of(fake.Refutes(1)),
		probe.Unknown: panel.Panel{}.With(panel.Seat{Skeptic: fake.Clean(), Witness: true}),
	} {
		check, err := verify.Verifier{Panel: p}.Judge(t.Context(), probe.Question{Effect: "is kind to the disk", Source: mean})
		require.NoError(t, err)
		assert.Equal(t, want, check.Status)
	}
}
