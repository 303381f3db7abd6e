package gotool_test

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/internal/run/nest"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/gotool"
)

type files = testrepo.Files

const gone = testrepo.Gone

// change returns the assignment for an edit of base. The root has a go.mod
// unless base says that it is gone.
func change(base, edit files) panel.Assignment {
	module := files{"go.mod": testrepo.GoMod}
	a := panel.Assignment{Trees: panel.Trees{Base: testrepo.FS(module, base), Head: testrepo.FS(module, base, edit)}}
	for _, name := range slices.Sorted(maps.Keys(edit)) {
		f := panel.File{Path: name, Deleted: edit[name] == gone}
		if _, old := base[name]; old || name == "go.mod" {
			f.OldPath = name
		}
		a.Subject.Files = append(a.Subject.Files, f)
	}
	return a
}

// in moves files into a directory.
func in(dir string, all files) files {
	moved := files{}
	for name, text := range all {
		moved[path.Join(dir, name)] = text
	}
	return moved
}

// A scenario is a change to one directory, and the findings that it deserves.
// A table of them shares one module, which spares most of the go command's work.
type scenario struct {
	base, edit files
	want       []string
}

func play(t *testing.T, seat panel.Seat, scenarios map[string]scenario) panel.Reply {
	t.Helper()
	base, edit, want := files{}, files{}, []string{}
	for dir, s := range scenarios {
		maps.Copy(base, in(dir, s.base))
		maps.Copy(edit, in(dir, s.edit))
		for _, line := range s.want {
			want = append(want, dir+"/"+line)
		}
	}
	reply, err := seat.Skeptic.Attack(t.Context(), change(base, edit))
	require.NoError(t, err)
	assert.ElementsMatch(t, want, summary(t, reply))
	return reply
}

// summary gives each finding as "file:line rule name", with a question mark if it is suspected.
func summary(t *testing.T, reply panel.Reply) []string {
	t.Helper()
	lines, ids := []string{}, map[string]bool{}
	for _, f := range reply.Findings {
		line := fmt.Sprintf("%s:%d %s", f.File, f.Line, f.Rule)
		if f.Suspected {
			line += "?"
		}
		if f.Location != "" {
			line += " " + f.Location
			assert.Contains(t, f.Title, f.Location)
		}
		assert.Contains(t, gotool.Rules(), f.Rule)
		assert.NotEmpty(t, f.Evidence, line)
		assert.NotContains(t, f.Evidence, "/crossexam-", "a path of the private copy")
		assert.False(t, ids[f.ID], "a second finding is called %s", f.ID)
		lines, ids[f.ID] = append(lines, line), true
	}
	return lines
}

func ready(t *testing.T, seat panel.Seat) error {
	return seat.Skeptic.(interface{ Ready(context.Context) error }).Ready(t.Context())
}

func TestReadyRefusesWhatCannotWork(t *testing.T) {
	require.NoError(t, ready(t, gotool.Tests(&gotool.Options{TestFlags: []string{"-tags", "e2e", "-short", "-args", "x"}})))
	for _, flag := range []string{"-list=.", "-count=0", "./...", "-run=("} {
		assert.ErrorContains(t, ready(t, gotool.Tests(&gotool.Options{TestFlags: []string{flag}})), "test flag", flag)
	}
	t.Setenv("PATH", t.TempDir())
	for _, seat := range gotool.Panel(nil).Seats {
		assert.ErrorContains(t, ready(t, seat), "install Go")
	}
}

func TestNoTreeMeansAbsent(t *testing.T) {
	ballots, err := gotool.Panel(nil).Convene(t.Context(), panel.Assignment{}, nil)
	require.NoError(t, err)
	require.Len(t, ballots, 4)
	for _, b := range ballots {
		assert.Equal(t, panel.Absent, b.Status)
		assert.Contains(t, b.Error, "no tree")
	}
}

func TestAWitnessDoesNotRunTheTestThatStartedIt(t *testing.T) {
	wd, err := os.Getwd()
	require.NoError(t, err)
	t.Setenv(nest.Var, wd)
	attack := gotool.Tests(nil).Skeptic.Attack

	_, err = attack(t.Context(), panel.Assignment{Trees: panel.Trees{Head: os.DirFS("../..")}})
	require.ErrorIs(t, err, nest.ErrNested)
	_, err = attack(t.Context(), change(nil, files{"a.go": "package a"}))
	assert.NoError(t, err, "a test may review a fixture of its own")
}
