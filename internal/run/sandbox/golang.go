package sandbox

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"

	"github.com/crossexam/crossexam/internal/run/proc"
)

// Go returns a box in which the go command can build the tree in dir, from
// modules that are already downloaded. Its build cache is the library's own,
// one for each purpose, because code that runs in the box can write to it.
func Go(ctx context.Context, dir, purpose string) (Box, error) {
	result, err := proc.Run(ctx, proc.Cmd{Args: []string{"go", "env", "-json", "GOROOT", "GOMODCACHE", "CGO_ENABLED"}})
	if err != nil {
		return Box{}, err
	}
	var env struct {
		Root    string `json:"GOROOT"`
		Modules string `json:"GOMODCACHE"`
		Cgo     string `json:"CGO_ENABLED"`
	}
	if err := json.Unmarshal(result.Stdout, &env); err != nil {
		return Box{}, fmt.Errorf("go env: %s", result.Tail())
	}
	cache, err := cacheDir("go-build-" + purpose)
	if err != nil {
		return Box{}, err
	}
	return Box{
		Writable: []string{dir, cache},
		ReadOnly: []string{env.Root, env.Modules},
		Env: []string{
			"PATH=" + filepath.Join(env.Root, "bin") + ":" + systemPath,
			"GOROOT=" + env.Root, "GOMODCACHE=" + env.Modules, "GOCACHE=" + cache, "CGO_ENABLED=" + env.Cgo,
			"GOPROXY=off", "GOTOOLCHAIN=local", "GOFLAGS=-buildvcs=false",
		},
		Memory: 8 << 30, // compilers run in parallel
	}, nil
}
