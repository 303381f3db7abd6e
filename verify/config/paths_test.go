package config_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/verify"
	"github.com/crossexam/crossexam/verify/config"
)

func TestPathRulesAndLensFiles(t *testing.T) {
	c, err := config.Load(testrepo.FS(files{"lenses/privacy.md": "Follow personal data.\n", project: `
seats: [vet]
failOnByOrigin: {pre-existing: never, new: High}
pathRules:
  - {paths: [auth/**], failOn: low, actions: {orphan: Fail}, seats: ["lenses/privacy.md=cmd:true"]}
`}))
	require.NoError(t, err)
	v, err := c.Verifier(nil)
	require.NoError(t, err)
	assert.Equal(t, verify.ByOrigin{PreExisting: verify.Never, New: verify.Threshold(panel.High)}, v.Terms.FailOnByOrigin)
	assert.Equal(t, []verify.PathRule{{
		Paths: []string{"auth/**"}, FailOn: verify.Threshold(panel.Low), Actions: map[string]verify.Action{"orphan": "fail"},
	}}, v.Terms.PathRules)
	require.Len(t, v.Panel.Seats, 2)
	assert.Equal(t, []string{"auth/**"}, v.Panel.Seats[1].Paths)
	assert.Equal(t, panel.Brief{Name: "privacy", Focus: "Follow personal data."}, v.Panel.Seats[1].Lens)

	for settings, want := range map[string]string{
		"failOnByOrigin: {preexistng: never}":              "pre-existing",
		"failOnByOrigin: {new: sometimes}":                 "or never",
		"pathRules: [{failOn: low}]":                       "give it paths",
		"pathRules: [{paths: [a], actions: {orfan: off}}]": "orphan",
		`seats: ["gone.md=cmd:true"]`:                      "commit the lens",
	} {
		_, err := config.Load(testrepo.FS(files{project: settings}))
		assert.ErrorContains(t, err, want)
	}
}
