package toolchain

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"

	"github.com/crossexam/crossexam/internal/run/proc"
	"github.com/crossexam/crossexam/internal/run/sandbox"
)

// Box returns a sandbox in which the go command can build what lies in the
// writable directories, from modules that are already downloaded. Its build
// cache is the library's own, one for each purpose, because code that runs in
// the box can write to it.
func Box(ctx context.Context, purpose string, writable ...string) (sandbox.Box, error) {
	// This runs outside the box, but in no tree, so it reads nothing of a change.
	result, err := Go{Exec: proc.Run}.run(ctx, "env", "-json", "GOROOT", "GOMODCACHE", "CGO_ENABLED")
	if err != nil {
		return sandbox.Box{}, err
	}
	var env struct {
		Root    string `json:"GOROOT"`
		Modules string `json:"GOMODCACHE"`
		Cgo     string `json:"CGO_ENABLED"`
	}
	if err := json.Unmarshal(result.Stdout, &env); err != nil {
		return sandbox.Box{}, fmt.Errorf("go env: %s", result.Tail())
	}
	cache, err := sandbox.CacheDir("go-build-" + purpose)
	if err != nil {
		return sandbox.Box{}, err
	}
	return sandbox.Box{
		Writable: append([]string{cache}, writable...),
		ReadOnly: []string{env.Root, env.Modules},
		Env: []string{
			"PATH=" + filepath.Join(env.Root, "bin") + ":" + sandbox.SystemPath,
			"GOROOT=" + env.Root, "GOMODCACHE=" + env.Modules, "GOCACHE=" + cache, "CGO_ENABLED=" + env.Cgo,
			"GOPROXY=off", "GOTOOLCHAIN=local", "GOFLAGS=-buildvcs=false",
		},
		Memory: 8 << 30, // compilers run in parallel
	}, nil
}
