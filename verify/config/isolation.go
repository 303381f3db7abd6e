package config

import (
	"context"
	"strings"

	"github.com/crossexam/crossexam/providers/witness"
	"github.com/crossexam/crossexam/verify"
	"github.com/crossexam/crossexam/verify/wasm"
)

// Reproducer returns the sandbox that Isolation chooses, whether or not Reproduce
// is set. Where the witnesses are confined it downloads nothing, as they do not.
func (c *Config) Reproducer() verify.Reproducer {
	if c.usesWasm() {
		return wasm.Sandbox{Timeout: c.Limits.Reproduction, Offline: c.Sandbox}
	}
	return verify.Sandbox{Timeout: c.Limits.Reproduction, Offline: c.Sandbox}
}

func (c *Config) isolation() witness.Isolation {
	if c.usesWasm() {
		return wasm.Sandbox{}
	}
	return witness.Bubblewrap{}
}

func (c *Config) usesWasm() bool {
	switch strings.ToLower(c.Isolation) {
	case "wasm":
		return true
	case "bwrap":
		return false
	}
	return witness.Bubblewrap{}.Ready(context.Background()) != nil
}
