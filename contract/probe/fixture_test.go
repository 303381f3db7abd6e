package probe_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/contract/probe"
	"github.com/crossexam/crossexam/internal/dev/testrepo"
)

type files = testrepo.Files

// A row is one criterion of a contract. Its slots are YAML, and each that it
// leaves out is a command that succeeds.
type row struct {
	exists, substantive, wired, functional string

	want     string // the statuses of the levels that run
	evidence string // a part of any level's evidence
}

func contractOf(t testing.TB, invariants string, rows ...row) *contract.Contract {
	t.Helper()
	var b strings.Builder
	b.WriteString("invariants: {" + invariants + "}\ncriteria:\n")
	for i, r := range rows {
		b.WriteString("- name: c" + strings.Repeat("i", i) + "\n")
		for slot, text := range map[string]string{"exists": r.exists, "substantive": r.substantive, "wired": r.wired, "functional": r.functional} {
			switch text {
			case "":
				text = "command: exit 0"
			case "{}":
				text = ""
			}
			b.WriteString("  " + slot + ": {" + strings.ReplaceAll(text, "\t", "  ") + "}\n")
		}
	}
	c, err := contract.Parse([]byte(b.String()))
	require.NoError(t, err, b.String())
	return c
}

func write(t testing.TB, layers ...files) string {
	t.Helper()
	all := files{"go.mod": testrepo.GoMod}
	for _, layer := range layers {
		maps.Copy(all, layer)
	}
	maps.DeleteFunc(all, func(_, content string) bool { return content == testrepo.Gone })
	return testrepo.Write(t, t.TempDir(), all)
}

// check probes all rows in one run, and checks that the tree is left as it was.
func check(t *testing.T, tree files, opts *probe.Options, rows ...row) {
	t.Helper()
	dir := write(t, tree)
	before := testrepo.Contents(t, dir)
	result, err := probe.Run(t.Context(), contractOf(t, "", rows...), dir, opts)
	require.NoError(t, err)
	for i, r := range rows {
		var statuses, evidence []string
		for _, level := range result.Criteria[i].Levels.List() {
			if level.Check != nil {
				statuses, evidence = append(statuses, string(level.Check.Status)), append(evidence, level.Check.Evidence)
			}
		}
		assert.Equal(t, r.want, strings.Join(statuses, " "), "%+v\n%s", r, strings.Join(evidence, "\n"))
		assert.Contains(t, strings.Join(evidence, "\n"), r.evidence, "%+v", r)
		assert.Equal(t, r.want == green, result.Criteria[i].AllGreen)
	}
	assert.Equal(t, before, testrepo.Contents(t, dir))
}

const (
	green    = "pass pass pass pass"
	unsound  = "pass fail"
	unwired  = "pass pass fail"
	untested = "pass pass pass fail"
)
