// Command demo reviews a small change that hides a real defect. It needs Go and
// git, and no key.
//
// The change "simplifies" a rounding function, which breaks refunds, and deletes
// the one test that would have said so. go test is green; the review is not.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/crossexam/crossexam/providers/gotool"
	"github.com/crossexam/crossexam/render"
	"github.com/crossexam/crossexam/verify"
)

const (
	tax = `package shop

// Tax returns 10%% of cents, rounded half away from zero.
func Tax(cents int) int {
%s	return (cents + 5) / 10
}
`
	refunds = "\tif cents < 0 {\n\t\treturn -Tax(-cents)\n\t}\n"

	tests = `package shop

import "testing"

func TestSale(t *testing.T) {
	if got := Tax(1005); got != 101 {
		t.Errorf("Tax(1005) = %d, want 101", got)
	}
}
`
	refundTest = `
func TestRefund(t *testing.T) {
	if got := Tax(-1005); got != -101 {
		t.Errorf("Tax(-1005) = %d, want -101", got)
	}
}
`
)

func main() {
	if err := run(render.Text{Color: render.WantsColor(os.Stdout)}); err != nil {
		log.Fatal(err)
	}
}

func run(out verify.Renderer) error {
	dir, err := os.MkdirTemp("", "crossexam-demo-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := commit(dir, "Add Tax", fmt.Sprintf(tax, refunds), tests+refundTest); err != nil {
		return err
	}
	if err := commit(dir, "Simplify Tax", fmt.Sprintf(tax, ""), tests); err != nil {
		return err
	}

	v := verify.Verifier{Panel: gotool.Panel(nil)}
	report, err := v.Run(context.Background(), verify.Request{Dir: dir, Base: "HEAD~1"})
	if err != nil {
		return err
	}
	return out.Render(os.Stdout, report)
}

func commit(dir, message, code, tests string) error {
	files := map[string]string{"go.mod": "module shop\n\ngo 1.25\n", "tax.go": code, "tax_test.go": tests}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			return err
		}
	}
	for _, args := range [][]string{
		{"init", "-q"},
		{"add", "."},
		{"-c", "user.name=demo", "-c", "user.email=demo@example.com", "commit", "-qm", message},
	} {
		git := exec.Command("git", args...)
		git.Dir = dir
		// It gets none of the user's hooks, keys or repositories.
		git.Env = []string{"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull}
		if out, err := git.CombinedOutput(); err != nil {
			return fmt.Errorf("git %v: %w: %s", args, err, out)
		}
	}
	return nil
}
