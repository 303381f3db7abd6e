// Command demo reviews a small change that hides a real defect. It needs Go and
// git, and no key.
//
// The change tidies two functions, and its tests run every line. go test is
// green; the review is not, because it runs the old code beside the new.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/crossexam/crossexam/providers/gotool"
	"github.com/crossexam/crossexam/providers/witness"
	"github.com/crossexam/crossexam/render"
	"github.com/crossexam/crossexam/verify"
	"github.com/crossexam/crossexam/verify/wasm"
)

const (
	before = `package shop

// Total adds shipping to an order, unless that is large enough.
func Total(cents int) int {
	if cents < 73150 {
		return cents + 495
	}
	return cents
}

// Unquote strips the quotes around a product's name.
func Unquote(s string) string {
	if len(s) >= 2 && s[0] == '"' && s[len(s)-1] == '"' {
		return s[1 : len(s)-1]
	}
	return s
}
`
	after = `package shop

// Total adds shipping to an order, unless that is large enough.
func Total(cents int) int {
	if cents > 73150 {
		return cents
	}
	return cents + 495
}

// Unquote strips the quotes around a product's name.
func Unquote(s string) string {
	if s != "" && s[0] == '"' && s[len(s)-1] == '"' {
		return s[1 : len(s)-1]
	}
	return s
}
`
	tests = `package shop

import "testing"

func TestShop(t *testing.T) {
	if Total(100) != 595 || Total(90000) != 90000 {
		t.Error("wrong total")
	}
	if Unquote("\"tea\"") != "tea" || Unquote("") != "" {
		t.Error("wrong name")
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
	if err := commit(dir, "Add the shop", before); err != nil {
		return err
	}
	if err := commit(dir, "Tidy the shop", after); err != nil {
		return err
	}

	ctx := context.Background()
	opts := &gotool.Options{}
	if (witness.Bubblewrap{}).Ready(ctx) != nil {
		opts.Isolation = wasm.Sandbox{} // slower, but it works on any machine
	}
	v := verify.Verifier{Panel: gotool.Panel(opts)}
	report, err := v.Run(ctx, verify.Request{Dir: dir, Base: "HEAD~1"})
	if err != nil {
		return err
	}
	return out.Render(os.Stdout, report)
}

func commit(dir, message, code string) error {
	files := map[string]string{"go.mod": "module shop\n\ngo 1.25\n", "shop.go": code, "shop_test.go": tests}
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
