package config_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/verify"
	"github.com/crossexam/crossexam/verify/config"
)

var lenient = config.Runner{Registry: ours, Override: func(c *config.Config) error { return c.SetSeats("lenient") }}

func TestSettingsNeitherFailSilentlyNorLockTheDoor(t *testing.T) {
	const waivers = ".crossexam/waivers.json"
	for _, c := range []struct {
		file, broken, slip string
		mended             verify.Outcome
	}{
		{project, "actoins: {untested: note}", "actoins", verify.Escalate},
		{project, "policy: 2-of-3", "needs 3 voting seats", verify.Escalate},
		{project, "seats: [reply:gone.txt]", "gone.txt", verify.Escalate},
		{project, "testFlags: [-list=.]", "-list", verify.Escalate},
		{project, "a\x00:\x00", "UTF-16", verify.Escalate},
		{waivers, "<<<<<<< HEAD", "the waivers are damaged", verify.Pass},
	} {
		t.Run(c.slip, func(t *testing.T) {
			t.Parallel()
			dir := testrepo.New(t, files{"a.py": "1"}, files{c.file: c.broken}, files{c.file: testrepo.Gone})

			breaks, err := lenient.Review(t.Context(), verify.Request{Dir: dir, Base: "HEAD~2", Head: "HEAD~1"})
			require.NoError(t, err)
			assert.Equal(t, verify.Escalate, breaks.Report.Outcome)
			require.Len(t, breaks.Report.Causes, 1)
			assert.Equal(t, verify.SettingsBroken, breaks.Report.Causes[0].Kind)
			assert.Contains(t, breaks.Report.Reasons[0], c.slip)

			mends, err := lenient.Review(t.Context(), verify.Request{Dir: dir, Base: "HEAD~1"})
			require.NoError(t, err)
			assert.Equal(t, c.mended, mends.Report.Outcome)
			assert.Contains(t, strings.Join(append(mends.Report.Reasons, mends.Report.Notes...), "\n"), c.slip)
		})
	}
}

func TestSettingsThatStayBrokenStopTheReview(t *testing.T) {
	t.Parallel()
	dir := testrepo.New(t, files{project: "actoins: {}"}, files{project: "polcy: majority"})
	_, err := lenient.Review(t.Context(), verify.Request{Dir: dir})
	assert.ErrorContains(t, err, "actoins")
}

func TestAPolicyMayCountOnSeatsThatFlagsGive(t *testing.T) {
	t.Parallel()
	dir := testrepo.New(t, files{"a.py": "1"}, files{project: "policy: 1-of-1"})
	result, err := lenient.Review(t.Context(), verify.Request{Dir: dir})
	require.NoError(t, err)
	assert.Equal(t, verify.Pass, result.Report.Outcome)
}

func TestTheLocalFileIsNamed(t *testing.T) {
	t.Parallel()
	dir := testrepo.New(t, files{"a.py": "1"}, files{"a.py": "2"})
	testrepo.Write(t, dir, files{local: "---\nactions: {licence: \"off\"}\nfailOn: high\n---\n"})
	result, err := lenient.Review(t.Context(), verify.Request{Dir: dir})
	require.NoError(t, err)
	assert.Contains(t, result.Report.Notes, "The local file "+local+" sets actions, failOn.")
}

func TestAChangeThatMendsTheSettingsStaysInTheSandbox(t *testing.T) {
	t.Parallel()
	dir := testrepo.New(t, files{project: "sandbox: true\nactoins: {}"}, files{project: "{}"})
	review, err := config.Runner{}.Open(t.Context(), verify.Request{Dir: dir})
	require.NoError(t, err)
	defer review.Close()
	assert.True(t, review.Config.Sandbox)
}
