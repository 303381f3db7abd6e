package loop_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/gotool"
	"github.com/crossexam/crossexam/verify"
	"github.com/crossexam/crossexam/verify/loop"
)

// The toolchain's tests are the judge: the first try divides by zero.
func ExampleReverify() {
	dir := meanModule()
	defer os.RemoveAll(dir)

	report, err := loop.Loop{
		Preset:   loop.Reverify(),
		Goal:     "Make TestMean and TestEmpty pass",
		Author:   loop.AuthorFunc(mendsWhenTold), // or loop.CommandAuthor("your-agent")
		Verifier: verify.Verifier{Panel: panel.Panel{}.With(gotool.Tests(nil))},
		Request:  verify.Request{Dir: dir},
	}.Run(context.Background())
	if err != nil {
		panic(err)
	}
	for _, round := range report.Rounds {
		fmt.Println(round.Number, round.Outcome)
	}
	// Output:
	// 1 fail
	// 2 pass
}

// The evaluator runs each criterion's test, where a model would also read the code.
func ExampleScored() {
	dir := meanModule()
	defer os.RemoveAll(dir)

	evaluator := panel.SkepticFunc(func(ctx context.Context, a panel.Assignment) (reply panel.Reply, err error) {
		for _, c := range a.Task.Criteria {
			score := panel.Score{Criterion: c.Name, Value: 8}
			if output, ok := goTest(ctx, a, c.Name); !ok {
				score.Value, score.Details = 2, output
			}
			reply.Scores = append(reply.Scores, score)
		}
		return reply, nil
	})
	report, err := loop.Loop{
		Preset:   loop.Scored(),
		Contract: meanContract(),
		Author:   loop.AuthorFunc(mendsWhenTold),
		Verifier: verify.Verifier{Panel: panel.Of(evaluator)},
		Request:  verify.Request{Dir: dir},
	}.Run(context.Background())
	if err != nil {
		panic(err)
	}
	for _, round := range report.Rounds {
		fmt.Println(round.Number, round.Outcome, round.Reasons)
	}
	fmt.Println("met:", report.Loop.Met)
	// Output:
	// 1 fail [TestEmpty scored 2, and needs 7]
	// 2 pass []
	// met: [TestMean TestEmpty]
}

// A caller can take one round at a time.
func ExampleCritics() {
	dir, ctx := meanModule(), context.Background()
	defer os.RemoveAll(dir)

	critic := panel.SkepticFunc(func(ctx context.Context, a panel.Assignment) (panel.Reply, error) {
		test := map[string]string{"code": "TestMean", "security": "TestEmpty"}[a.Seat]
		if output, ok := goTest(ctx, a, test); !ok {
			return panel.Reply{Findings: []panel.Finding{{ID: test, Title: "Empty input crashes Mean", File: "mean.go", Location: "Mean", Evidence: output}}}, nil
		}
		return panel.Reply{FailedAttacks: []string{"ran " + test}}, nil
	})
	session, err := loop.Loop{
		Preset:   loop.Critics(),
		Contract: meanContract(),
		Author:   loop.AuthorFunc(mendsWhenTold),
		Verifier: verify.Verifier{Panel: panel.Of(critic, panel.Code, panel.Security)},
		Request:  verify.Request{Dir: dir},
	}.Open(ctx)
	if err != nil {
		panic(err)
	}
	defer session.Close()
	for !session.Done() {
		report, err := session.Round(ctx)
		if err != nil {
			panic(err)
		}
		fmt.Println(report.Loop.Status, report.Loop.Left, "left", report.Reasons)
	}
	// Output:
	// running 5 left [security vetoed the change: Empty input crashes Mean]
	// complete 4 left []
}

// mendsWhenTold forgets the empty list until a round has failed.
func mendsWhenTold(_ context.Context, t loop.Turn) (loop.Work, error) {
	guard := ""
	if len(t.Failures) > 0 {
		guard = "\tif len(xs) == 0 {\n\t\treturn 0\n\t}\n"
	}
	code := "package m\n\nfunc Mean(xs []int) (sum int) {\n" + guard + "\tfor _, x := range xs {\n\t\tsum += x\n\t}\n\treturn sum / len(xs)\n}\n"
	return loop.Work{}, os.WriteFile(filepath.Join(t.Dir, "mean.go"), []byte(code), 0o666)
}

func meanContract() *contract.Contract {
	return &contract.Contract{Feature: "Mean", Criteria: []contract.Criterion{
		{Name: "TestMean", Description: "Mean of 2 and 4 returns 3", Critic: "code"},
		{Name: "TestEmpty", Description: "Mean of nothing returns 0", Critic: "security"},
	}}
}

// meanModule returns a repository in which Mean has its tests, and is still to be written.
func meanModule() string {
	dir, err := os.MkdirTemp("", "mean")
	check(err)
	for name, text := range map[string]string{
		"go.mod":  "module example.com/m\n\ngo 1.24\n",
		"mean.go": "package m\n\nfunc Mean(xs []int) int { return 0 }\n",
		"mean_test.go": `package m

import "testing"

func TestMean(t *testing.T) {
	if Mean([]int{2, 4}) != 3 {
		t.Error("want 3")
	}
}

func TestEmpty(t *testing.T) {
	if Mean(nil) != 0 {
		t.Error("want 0")
	}
}
`} {
		check(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
	}
	for _, args := range [][]string{{"init", "-b", "main"}, {"add", "."}, {"commit", "-m", "Specify Mean"}} {
		git := exec.Command("git", append([]string{"-c", "user.name=example", "-c", "user.email=example@example.com"}, args...)...)
		git.Dir, git.Env = dir, []string{"GIT_CONFIG_NOSYSTEM=1"}
		check(git.Run())
	}
	return dir
}

// goTest runs one test on a copy of the change.
func goTest(ctx context.Context, a panel.Assignment, name string) (output string, passed bool) {
	dir, err := os.MkdirTemp("", "seat")
	check(err)
	defer os.RemoveAll(dir)
	check(os.CopyFS(dir, a.Trees.Head))
	cmd := exec.CommandContext(ctx, "go", "test", "-trimpath", "-vet=off", "-run", "^"+name+"$")
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	return string(out), err == nil
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
