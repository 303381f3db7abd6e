package gotool_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/providers/gotool"
)

func TestProbe(t *testing.T) {
	t.Parallel()
	criterion := func(name, symbol string) contract.Criterion {
		return contract.Criterion{
			Name: name, Description: symbol + " returns its number",
			Exists:      &contract.Exists{Files: []string{"p.go"}, Symbols: []string{symbol}},
			Substantive: &contract.Substantive{Command: "exit 0"},
			Wired:       &contract.Wired{Command: "exit 0"},
			Functional:  &contract.Functional{MustPass: []string{"TestTwo"}},
		}
	}
	c := &contract.Contract{Feature: "numbers", Criteria: []contract.Criterion{criterion("two", "Two")}}
	a := change(nil, files{"p.go": right, "p_test.go": header + testTwo, "q.go": "package p"})

	reply, err := gotool.Probe(c, nil).Skeptic.Attack(t.Context(), a)
	require.NoError(t, err)
	assert.Empty(t, reply.Findings)
	assert.Equal(t, []string{"p.go"}, reply.Examined)

	c.Criteria = []contract.Criterion{criterion("three", "Three"), {Name: "prose", Description: "Two is documented"}}
	reply, err = gotool.Probe(c, nil).Skeptic.Attack(t.Context(), a)
	require.ErrorContains(t, err, "the criterion prose")
	require.Equal(t, []string{"p.go:0 criterion"}, summary(t, reply))
	assert.Equal(t, "The criterion three fails at the level exists", reply.Findings[0].Title)

	assert.ErrorContains(t, ready(t, gotool.Probe(nil, nil)), "no contract")
}
