package config_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/providers/witness"
	"github.com/crossexam/crossexam/verify"
	"github.com/crossexam/crossexam/verify/config"
	"github.com/crossexam/crossexam/verify/wasm"
)

func TestIsolationChoosesBothSandboxes(t *testing.T) {
	testrepo.NeedSandbox(t)
	chooses := func(name string, reproducer verify.Reproducer, isolation witness.Isolation) {
		c := &config.Config{Isolation: name, Sandbox: true}
		assert.Equal(t, reproducer, c.Reproducer(), name)
		assert.Equal(t, isolation, c.ToolOptions().Isolation, name)
	}
	chooses("", verify.Sandbox{Offline: true}, witness.Bubblewrap{})
	chooses("wasm", wasm.Sandbox{Offline: true}, wasm.Sandbox{})
	t.Setenv("PATH", t.TempDir())
	chooses("auto", wasm.Sandbox{Offline: true}, wasm.Sandbox{})
	chooses("bwrap", verify.Sandbox{Offline: true}, witness.Bubblewrap{})
}
