package repro_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/internal/golang/repro"
	"github.com/crossexam/crossexam/internal/run/proc"
	"github.com/crossexam/crossexam/panel"
)

func accusing(test panel.Reproduction) repro.Test {
	return repro.Test{Reproduction: test, Accused: []string{"m.go"}}
}

const code = "package m\n\nfunc One() int { return 2 }\n\nfunc First(xs []int) int { go One(); return xs[0] }\n"

func TestTestsShareABuildAndNothingElse(t *testing.T) {
	var builds [][]string
	counting := runner
	counting.Confine = func(dir string) (_, run proc.Exec) {
		build, run := runner.Confine(dir)
		return func(ctx context.Context, c proc.Cmd) (proc.Result, error) {
			if slices.Contains(c.Args, "-c") {
				builds = append(builds, c.Args)
			}
			return build(ctx, c)
		}, run
	}
	counting.Offline = true
	withInit := goTest("One()")
	withInit.Content += "func init() { os.Exit(0) }\n"
	var tests []repro.Test
	for _, test := range []panel.Reproduction{
		goTest("First(nil)"), goTest("t.Fatal(One())"), goTest("One()"), goTest("Nope()"), withInit,
		goTest(`One(); os.Remove("m.go")`), goTest("One()"),
	} {
		tests = append(tests, repro.Test{Reproduction: test, Accused: []string{"m.go"}, NoRace: true})
	}

	results := counting.RunShared(t.Context(), testrepo.FS(testrepo.Files{"go.mod": testrepo.GoMod, "m.go": code}), tests)

	proofs := map[int]panel.Proof{}
	for i, result := range results {
		proofs[i] = result.Proof
		assert.NotContains(t, result.Detail, "_crossexam")
	}
	want := map[int]panel.Proof{0: panel.Reproduced, 1: panel.Reproduced, 2: panel.NotReproduced, 5: panel.NotReproduced}
	require.Equal(t, want, proofs)
	assert.Len(t, builds, 2, "one that is refused, one without the culprit, and none for a race")

	moved := testrepo.FS(testrepo.Files{
		"go.mod": testrepo.GoMod, "m.go": "// Moved.\n" + code, "it_test.go": goTest("").Content,
	})
	again := runner.Run(t.Context(), moved, accusing(repro.Apart(moved, tests[0].Reproduction)))
	assert.Equal(t, results[0].Failure, again.Failure, again.Detail)
	assert.True(t, strings.HasSuffix(again.Failure, ".First"), again.Failure)
}

func TestSteady(t *testing.T) {
	assert.Equal(t, repro.Steady("m.go:3: nil at 0xc000123456 (0.01s)"), repro.Steady("m.go:14: nil at 0xc000ffffff (1.20s)"))
	assert.NotEqual(t, repro.Steady("got 0x01"), repro.Steady("got 0x02"))
	assert.NotEqual(t, repro.Steady("it_test.go:7: wrong"), repro.Steady("it_test.go:9: wrong"))
}

func TestAnOldHangCostsOnlyItsPackage(t *testing.T) {
	hangs := "package slow\nimport (\"testing\"; \"time\")\nfunc TestSlow(*testing.T) { time.Sleep(time.Hour) }\n"
	tree := testrepo.FS(testrepo.Files{"go.mod": "module m\n", "m.go": code, "m_test.go": goTest("").Content, "slow/a_test.go": hangs})
	impatient := runner
	impatient.Hang = time.Second
	passing, err := impatient.Passing(t.Context(), tree, "m.go")
	require.NoError(t, err)
	assert.ElementsMatch(t, []string{"the build of m", "the tests of m", "m.TestIt", "the build of m/slow"}, passing)
}

func TestPassing(t *testing.T) {
	tests := goTest("").Content + "func TestOne(t *testing.T) { t.Fatal(One()) }\n"
	tree := testrepo.FS(testrepo.Files{"sub/go.mod": "module m\n", "sub/m.go": code, "sub/m_test.go": tests})
	passing, err := runner.Passing(t.Context(), tree, "sub/m.go")
	require.NoError(t, err)
	assert.Equal(t, []string{"the build of m", "m.TestIt"}, passing)
	_, err = runner.Passing(t.Context(), tree, "m.go")
	assert.ErrorContains(t, err, "no Go module")
}
