package eval_test

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/verify/eval"
)

func TestMiningFindsARemovedGuardByOneRowOfATable(t *testing.T) {
	h := newHistory(t)
	source := func(guard, result string) testrepo.Files {
		return testrepo.Files{"ratio.go": "package m\n\nfunc Ratio(a, b int) int {\n" + guard + "\tq := a / b\n\treturn " + result + "\n}\n"}
	}
	const guard = "\tif b == 0 {\n\t\treturn 0\n\t}\n"
	h.commit(t, "Add Ratio", source(guard, "q"))
	removal := h.commit(t, "Tidy Ratio", source("", "q"))
	h.commit(t, "Give a percentage", source("", "100 * q"))
	fix := source(guard, "100 * q")
	fix["ratio_test.go"] = goTest("TestRatio", `t.Run("whole", func(t *testing.T) { want(t, Ratio(1, 1), 100) })
	t.Run("none", func(t *testing.T) { want(t, Ratio(1, 0), 0) })`)
	h.commit(t, "Guard Ratio", fix)

	cases, err := eval.Mine(t.Context(), h.dir, &eval.MineOptions{Last: 1, Ordinary: -1, Store: eval.Store{Dir: t.TempDir()}})
	require.NoError(t, err)
	require.Len(t, cases, 1)
	assert.Equal(t, removal, cases[0].Commit)
	assert.Equal(t, []string{"TestRatio/none"}, cases[0].Tests)
}

func TestMine(t *testing.T) {
	h := newHistory(t)
	function := func(name, result string) string {
		return "package m\n\nfunc " + name + "() int {\n\treturn " + result + "\n}\n"
	}
	// change commits a function's result, with a test for it unless want is empty.
	change := func(name, result, want string) string {
		files := testrepo.Files{strings.ToLower(name) + ".go": function(name, result)}
		if want != "" {
			files[strings.ToLower(name)+"_test.go"] = goTest("Test"+name, "want(t, "+name+"(), "+want+")")
		}
		return h.commit(t, "Change "+name, files)
	}
	// It never worked, so it is no regression.
	change("Born", "0", "")
	change("Born", "1", "1")
	// Its own test fails, so it did not escape.
	change("Seen", "1", "1")
	change("Seen", "2", "")
	h.commit(t, "Fix Seen", testrepo.Files{"seen.go": function("Seen", "1"), "again_test.go": goTest("TestAgain", "want(t, Seen(), 1)")})
	// It was mended before it was merged.
	change("Branch", "1", "")
	testrepo.Git(t, h.dir, "checkout", "-q", "-b", "side")
	onSide := []string{change("Branch", "2", ""), change("Branch", "1 + 0", "1")}
	testrepo.Git(t, h.dir, "checkout", "-q", "main")
	testrepo.Git(t, h.dir, "merge", "-q", "--no-ff", "-m", "Merge", "side")
	// Its test needs a file and a helper, and stands beside one that the commit cannot build.
	change("Data", "3", "")
	data := eval.Case{Repo: "ours", Kind: eval.Regression, Package: ".", Tests: []string{"TestData"}, File: "data.go", Func: "Data"}
	data.Commit, data.What = change("Data", "4", ""), "Mend Data"
	data.Fix = h.commit(t, data.What, testrepo.Files{
		"data.go": function("Data", "later()") + "\nfunc later() int { return 3 }\n", "fixtures/data": "abc",
		"data_test.go": strings.Replace(goTest("TestData", `text, _ := os.ReadFile("fixtures/data"); want(t, Data(), len(text))`),
			"import", "import \"os\"\nimport \"sort\"\nimport", 1) + "\nvar unused = sort.IntSlice{later()}\n",
	})
	before := testrepo.Contents(t, h.dir)
	opts := &eval.MineOptions{Repo: "ours", Ordinary: 100, Store: eval.Store{Dir: t.TempDir()}}
	h.bug.Repo = "ours"

	ctx, cancel := context.WithCancel(t.Context())
	opts.Progress = func(eval.Progress) { cancel() }
	cases, err := eval.Mine(ctx, h.dir, opts)
	require.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, []eval.Case{h.bug}, cases)

	cases, err = eval.Mine(t.Context(), h.dir, opts)
	require.NoError(t, err)
	assert.Equal(t, []eval.Case{h.bug, data}, cases[:2])
	assert.Contains(t, cases, eval.Case{Repo: "ours", Commit: h.ordinary.Commit, Kind: eval.Ordinary})
	for _, c := range cases[2:] {
		assert.Equal(t, eval.Ordinary, c.Kind)
		assert.NotContains(t, append(onSide, h.bug.Commit, data.Commit), c.Commit)
	}
	assert.Equal(t, before, testrepo.Contents(t, h.dir))

	sample := func(seed uint64) []eval.Case {
		opts.Seed, opts.Ordinary = seed, 8
		cases, err := eval.Mine(t.Context(), h.dir, opts)
		require.NoError(t, err)
		return cases[2:]
	}
	first := sample(1)
	assert.Len(t, first, 8)
	assert.Equal(t, first, sample(1))
	assert.NotEqual(t, first, sample(2))
}
