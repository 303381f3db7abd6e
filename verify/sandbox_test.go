package verify_test

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/fake"
	"github.com/crossexam/crossexam/quorum"
	"github.com/crossexam/crossexam/verify"
)

const troubled = `package m

import "sync"

var table = setUp()

func setUp() []int { return []int{1} }

func Spin() {
	for len(table) > 0 {
	}
}

func Count() (n int) {
	var wg sync.WaitGroup
	for range 2 {
		wg.Add(1)
		go func() { defer wg.Done(); n++ }()
	}
	wg.Wait()
	return n
}
`

func goTest(body string, imports ...string) panel.Reproduction {
	text := "package m\n\nimport \"testing\"\n"
	for _, path := range imports {
		text += fmt.Sprintf("import %q\n", path)
	}
	return panel.Reproduction{Path: "repro_test.go", Test: "TestRepro", Content: text + "\nfunc TestRepro(t *testing.T) {\n" + body + "\n}\n"}
}

func at(path string, r panel.Reproduction) panel.Reproduction {
	r.Path = path
	return r
}

func trial(r panel.Reproduction, accused string) verify.Trial {
	tree := testrepo.FS(module, addMean, files{"troubled.go": troubled, "old_test.go": "package m\n", "half.sh": "half() { echo $(($1 / 3)); }\n"})
	return verify.Trial{Tree: tree, Repro: r, Accused: []string{accused}}
}

func shell(line string) panel.Reproduction {
	return panel.Reproduction{Path: "t.sh", Content: line, Command: []string{"sh", "t.sh"}}
}

func TestSandboxProofs(t *testing.T) {
	testrepo.NeedSandbox(t)
	outside := testrepo.Write(t, t.TempDir(), files{"canary": "x"})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	escapes := goTest(fmt.Sprintf(`Mean([]int{1})
		if _, err := os.ReadFile(%[1]q); err == nil { t.Fatal("read") }
		if _, err := net.Dial("tcp", %[2]q); err == nil { t.Fatal("dialled") }
		if os.WriteFile("in-its-copy", nil, 0o600) != nil { t.Fatal("its copy is read-only") }
		os.WriteFile(%[1]q, []byte("y"), 0o600)`, outside+"/canary", listener.Addr()), "os", "net")

	for name, c := range map[string]struct {
		verify.Trial
		want   panel.Proof
		detail string
	}{
		"a panic":        {trial(goTest("Mean(nil)"), "mean.go"), panel.Reproduced, "divide by zero"},
		"a wrong result": {trial(goTest(`t.Fatal("got", Mean([]int{1, 2}))`), "mean.go"), panel.Reproduced, "got 1"},
		"a race":         {trial(goTest("Count()"), "troubled.go"), panel.Reproduced, "DATA RACE"},
		"a pass":         {trial(goTest("Mean([]int{1})"), "mean.go"), panel.NotReproduced, "keeps passing"},
		"confined":       {trial(escapes, "mean.go"), panel.NotReproduced, "keeps passing"},
		"no build":       {trial(goTest("Nope()"), "mean.go"), panel.Invalid, "undefined: Nope"},
		"a skip":         {trial(goTest("t.Skip()"), "mean.go"), panel.Invalid, "skips"},
		"only says so":   {trial(goTest(`t.Fatal("trust me")`), "mean.go"), panel.Invalid, "without running the accused"},
		"only panics":    {trial(goTest(`panic("trust me")`), "mean.go"), panel.Invalid, "without running the accused"},
		"replaces":       {trial(at("old_test.go", goTest("Mean(nil)")), "mean.go"), panel.Invalid, "would replace"},
		"climbs out":     {trial(at("../x_test.go", goTest("Mean(nil)")), "mean.go"), panel.Invalid, "inside the tree"},
		"is no test":     {trial(at("x.go", goTest("Mean(nil)")), "mean.go"), panel.Invalid, "_test.go"},
		"a command":      {trial(shell(`. ./half.sh; test "$(half 8)" = 4`), "half.sh"), panel.Reproduced, "fails"},
		"a good command": {trial(shell(`. ./half.sh; test "$(half 0)" = 0`), "half.sh"), panel.NotReproduced, "succeeds"},
		"a bare exit":    {trial(shell(`date +%N; exit 1`), "half.sh"), panel.Invalid, "without the accused code"},
	} {
		proof, detail, err := verify.Sandbox{}.Reproduce(t.Context(), c.Trial)
		require.NoError(t, err, name)
		assert.Equal(t, c.want, proof, "%s: %s", name, detail)
		assert.Contains(t, detail, c.detail, name)
	}
	assert.Equal(t, files{"canary": "x"}, testrepo.Contents(t, outside))

	box := verify.Sandbox{Timeout: 30 * time.Second}
	for body, want := range map[string]panel.Proof{"Spin()": panel.Reproduced, "for {}": panel.Invalid} {
		proof, detail, err := box.Reproduce(t.Context(), trial(goTest(body), "troubled.go"))
		require.NoError(t, err)
		assert.Equal(t, want, proof, detail)
		assert.Contains(t, detail, "timed out")
	}
}

func TestARunawayTestIsEndedAndDoesNotPass(t *testing.T) {
	testrepo.NeedSandbox(t)
	for want, line := range map[string]string{
		"timed out after 2s":    "sleep 60",
		"output over the limit": "yes",
		"30 processes":          "for i in $(seq 60); do sleep 60 & done; wait",
		"64 MiB of memory":      "(head -c 300000000 /dev/zero; sleep 60) | tail",
	} {
		repro, timeout := shell(line), time.Minute
		if line == "sleep 60" {
			timeout = 2 * time.Second
		}
		r := hunt(t, verify.Verifier{
			Panel:      seated(fake.Finds(with(divides, func(f *panel.Finding) { f.Repro = &repro })), fake.Clean(), fake.Clean()),
			Reproducer: verify.Sandbox{Timeout: timeout, Processes: 30, Memory: 64 << 20},
		})
		assert.Equal(t, verify.Escalate, r.Outcome)
		assert.Equal(t, panel.Invalid, r.Unconfirmed[0].Proof)
		assert.Contains(t, r.Unconfirmed[0].Note, want)
	}
}

func TestWithNoSandboxNothingRunsUnlessTheCallerSaysSo(t *testing.T) {
	repro := shell(". ./half.sh; test $(half 8) = 4")
	skeptic := fake.Finds(panel.Finding{File: "half.sh", Line: 1, Repro: &repro})
	v, snap := verify.Verifier{Panel: panel.Of(skeptic), Reproducer: verify.Sandbox{}}, change(files{"half.sh": "half() { echo 3; }\n"})
	t.Setenv("PATH", t.TempDir())

	_, err := v.Review(t.Context(), snap, panel.Hunt())
	assert.ErrorContains(t, err, "sandbox")
	assert.Empty(t, skeptic.Asked())

	v.Reproducer = verify.Sandbox{Wrap: func(_, _ string, args []string) []string { return append([]string{"/bin/sh"}, args[1:]...) }}
	assert.Equal(t, panel.Reproduced, review(t, v, snap, panel.Hunt()).Confirmed[0].Proof)
}

func TestWhatAProofIsWorth(t *testing.T) {
	repro := goTest("")
	withTest := fake.Finds(with(divides, func(f *panel.Finding) { f.Repro = &repro }))
	lone, pair := seated(withTest, fake.Clean(), fake.Clean()), seated(withTest, fake.Finds(divides), fake.Clean())
	for _, c := range []struct {
		p      panel.Panel
		policy quorum.Policy
		proof  panel.Proof
		want   string
	}{
		{lone, quorum.RefutationOutranks(), panel.Reproduced, "fail confirmed"},
		{lone, quorum.RefutationOutranks(), panel.Invalid, "pass unconfirmed"},
		{lone, quorum.Majority(), panel.Reproduced, "escalate undecided"},
		{lone, quorum.Majority(), panel.NotReproduced, "pass dismissed"},
		{pair, quorum.Majority(), panel.NotReproduced, "escalate undecided"},
		{pair, quorum.Majority(), panel.Invalid, "fail confirmed"},
	} {
		r := hunt(t, verify.Verifier{Panel: c.p, Policy: c.policy, Reproducer: verify.ReproducerFunc(func(context.Context, verify.Trial) (panel.Proof, string, error) {
			return c.proof, "", nil
		})})
		assert.Equal(t, c.want, fmt.Sprint(r.Outcome, " ", listedAs(r)), "%s %s", c.policy, c.proof)
	}
}

// BenchmarkSandbox reports a whole trial (copy, build, two failing runs) as a multiple of one go test outside.
func BenchmarkSandbox(b *testing.B) {
	testrepo.NeedSandbox(b)
	repro := goTest(`t.Fatal(Mean([]int{1, 2}))`)
	dir := testrepo.Write(b, testrepo.Write(b, b.TempDir(), module), files{"mean.go": mean, repro.Path: repro.Content})
	t := verify.Trial{Tree: os.DirFS(testrepo.Write(b, testrepo.Write(b, b.TempDir(), module), addMean)), Repro: repro, Accused: []string{"mean.go"}}
	inside := func() {
		proof, _, _ := verify.Sandbox{}.Reproduce(b.Context(), t)
		require.Equal(b, panel.Reproduced, proof)
	}
	outside := func() {
		out, _ := exec.Command("go", "test", "-C", dir, "-count=1", "-run=TestRepro").Output()
		require.Contains(b, string(out), "--- FAIL")
	}
	compare(b, inside, outside)
}
