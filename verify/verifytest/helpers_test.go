package verifytest_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/internal/run/nest"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/fake"
	"github.com/crossexam/crossexam/verify"
	"github.com/crossexam/crossexam/verify/verifytest"
)

var defect = panel.Finding{
	ID: "ignores-tax", Title: "Total ignores the tax", File: "cart/cart.go", Line: 3, Severity: panel.High, Evidence: "Total(100, 20) = 100",
}

const shopContract = `feature: Totals
criteria:
  - name: total
    description: Total adds the tax to the price
    exists: {file: cart/cart.go, symbol: Total}
    substantive: {inputs: [{call: 'Total(100, 20)', want: '120'}]}
    wired: {entry_point: cmd/shop}
    functional: {runner: go test, target: ./cart, must_pass: [TestTotal]}
`

func shop() testrepo.Files {
	return testrepo.Files{
		"go.mod":            testrepo.GoMod,
		"contract.yaml":     shopContract,
		"cart/cart.go":      "package cart\n\nfunc Total(price, tax int) int { return price + tax }\n\nfunc Refund(n int) int { return -n }\n",
		"cart/cart_test.go": "package cart\n\nimport \"testing\"\n\nfunc TestTotal(t *testing.T) {\n\tif Total(1, 2) != 3 || Refund(1) != -1 {\n\t\tt.Fail()\n\t}\n}\n",
		"cmd/shop/main.go":  "package main\n\nimport \"example.com/m/cart\"\n\nfunc main() { println(cart.Total(1, 2)) }\n",
	}
}

func three(s panel.Skeptic) verify.Verifier {
	return verify.Verifier{Panel: panel.Of(s, panel.Correctness, panel.Security, panel.Regression)}
}

func TestPassesAndHolds(t *testing.T) {
	req := verify.Request{Dir: testrepo.New(t, testrepo.Files{"go.mod": testrepo.GoMod}, shop()), Base: "HEAD~1"}
	assert.Equal(t, verify.Pass, verifytest.Passes(t, three(fake.Clean()), req).Outcome)
	assert.Len(t, verifytest.Holds(t, three(fake.Clean()), req, "Total adds the tax").HeldClaims, 1)

	fails(t, func(t testing.TB) { verifytest.Passes(t, three(fake.Finds(defect)), req) }, "cart/cart.go:3", "Total(100, 20) = 100")
	fails(t, func(t testing.TB) { verifytest.Passes(t, three(fake.Fails(errors.New("no key"))), req) }, "ESCALATE", "no key")
	fails(t, func(t testing.TB) { verifytest.Holds(t, three(fake.Refutes(2)), req, "one", "Total rounds up") }, "Failed claims", "Total rounds up")
	fails(t, func(t testing.TB) { verifytest.Holds(t, three(fake.Clean()), req) }, "no claim")
	req.Base = "nosuch"
	fails(t, func(t testing.TB) { verifytest.Passes(t, three(fake.Clean()), req) }, "could not run", "nosuch")
}

func TestConfirms(t *testing.T) {
	review := func(s panel.Skeptic) *verify.Report {
		report, err := three(s).Review(t.Context(), verify.SnapshotOf(nil, testrepo.FS(shop())), panel.Hunt())
		require.NoError(t, err)
		return report
	}
	found := review(fake.Finds(defect))
	verifytest.Confirms(t, found, "ignores-tax")
	verifytest.Confirms(t, review(fake.Clean()))
	fails(t, func(t testing.TB) { verifytest.Confirms(t, found) }, "-want +got", `"ignores-tax"`)
	fails(t, func(t testing.TB) { verifytest.Confirms(t, found, "ignores-tax", "rounds-down") }, `"rounds-down"`)
	absent := review(fake.Fails(errors.New("no key")))
	fails(t, func(t testing.TB) { verifytest.Confirms(t, absent) }, "not decided")
	fails(t, func(t testing.TB) { verifytest.Confirms(t, nil) }, "no report")
}

func TestWired(t *testing.T) {
	dir := testrepo.Write(t, t.TempDir(), shop())
	t.Chdir(filepath.Join(dir, "cart"))
	verifytest.Wired(t, "./cmd/shop", "cart.Total")
	verifytest.Wired(t, "../cmd/shop/main.go:main", "Total")
	fails(t, func(t testing.TB) { verifytest.Wired(t, "./cmd/shop", "cart.Total", "cart.Refund") }, "not wired", "cart/cart.go:5")
	fails(t, func(t testing.TB) { verifytest.Wired(t, "./cmd/nosuch", "cart.Total") }, "does not exist")
	fails(t, func(t testing.TB) { verifytest.Wired(t, "./cmd/shop") }, "not known")
}

func TestGreen(t *testing.T) {
	dir := testrepo.Write(t, t.TempDir(), shop())
	t.Chdir(filepath.Join(dir, "cart"))
	assert.True(t, verifytest.Green(t, "contract.yaml", nil).AllGreen)

	testrepo.Write(t, dir, testrepo.Files{"cart/own.yaml": strings.Replace(shopContract, "symbol: Total", "symbol: Subtotal", 1)})
	fails(t, func(t testing.TB) { verifytest.Green(t, "own.yaml", nil) }, "total, exists", "Subtotal")
	fails(t, func(t testing.TB) { verifytest.Green(t, "nosuch.yaml", nil) }, "nosuch.yaml")
}

func TestNestedHelpersSkip(t *testing.T) {
	dir := testrepo.New(t, testrepo.Files{"go.mod": testrepo.GoMod}, shop())
	t.Chdir(dir)
	name, value, _ := strings.Cut(nest.Env(nest.Enter(t.Context(), dir)), "=")
	t.Setenv(name, value)
	for _, helper := range []func(testing.TB){
		func(t testing.TB) { verifytest.Passes(t, three(fake.Clean()), verify.Request{}) },
		func(t testing.TB) { verifytest.Holds(t, three(fake.Clean()), verify.Request{}, "a claim") },
		func(t testing.TB) { verifytest.Green(t, "contract.yaml", nil) },
	} {
		s := observe(t, helper)
		assert.Empty(t, s.errors)
		assert.Contains(t, strings.Join(s.skips, ""), "being run by a review")
	}
}

// The go command caches a pass until a file that the test process opened changes.
// Its log of those has to name the directories that only git was asked about.
func TestPassIsNotCachedPastAChange(t *testing.T) {
	const inChild = "VERIFYTEST_CHILD"
	if os.Getenv(inChild) != "" {
		verifytest.Passes(t, three(fake.Clean()), verify.Request{Base: "HEAD~1", Head: "HEAD"})
		return
	}
	self, err := os.Executable()
	require.NoError(t, err)
	log := filepath.Join(t.TempDir(), "log")
	child := exec.CommandContext(t.Context(), self, "-test.run=^"+t.Name()+"$", "-test.testlogfile="+log)
	child.Dir, child.Env = testrepo.New(t, testrepo.Files{"go.mod": testrepo.GoMod}, shop()), append(os.Environ(), inChild+"=1")
	out, err := child.CombinedOutput()
	require.NoError(t, err, "%s", out)
	opened, err := os.ReadFile(log)
	require.NoError(t, err)
	assert.Contains(t, string(opened), filepath.Join(".git", "refs", "heads")+"\n")
}
