package testrepo

import (
	"os"
	"testing"

	"github.com/crossexam/crossexam/internal/run/sandbox"
)

// NeedSandbox skips the test on a machine with no working sandbox. In CI it fails it instead.
func NeedSandbox(t testing.TB) {
	t.Helper()
	if err := sandbox.Check(t.Context()); err != nil && os.Getenv("CI") != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
}
