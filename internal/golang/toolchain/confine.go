package toolchain

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/crossexam/crossexam/internal/run/proc"
	"github.com/crossexam/crossexam/internal/run/sandbox"
	"github.com/crossexam/crossexam/internal/store/atomicfile"
	"github.com/crossexam/crossexam/internal/store/trim"
)

// Box returns a sandbox in which the go command can build what lies in the
// writable directories, from modules that are already downloaded. Its build
// cache is the library's own, one for each purpose, because code that runs in
// the box can write to it.
func Box(ctx context.Context, purpose string, writable ...string) (sandbox.Box, error) {
	// This runs outside the box, but in no tree, so it reads nothing of a change.
	env, err := Go{Exec: proc.Run}.Settings(ctx, "GOROOT", "GOMODCACHE", "CGO_ENABLED")
	if err != nil {
		return sandbox.Box{}, err
	}
	root, modules, cgo := env[0], env[1], env[2]
	cache, err := sandbox.CacheDir("go-build-" + purpose)
	if err != nil {
		return sandbox.Box{}, err
	}
	trimCache(cache)
	return sandbox.Box{
		Writable: append([]string{cache}, writable...),
		ReadOnly: []string{root, modules},
		Env: []string{
			"PATH=" + filepath.Join(root, "bin") + ":" + sandbox.SystemPath,
			"GOROOT=" + root, "GOMODCACHE=" + modules, "GOCACHE=" + cache, "CGO_ENABLED=" + cgo,
			"GOPROXY=off", "GOTOOLCHAIN=local", "GOFLAGS=-buildvcs=false",
		},
		Memory: 8 << 30, // compilers run in parallel
	}, nil
}

// Settings returns the values that go env gives for the names, in their order.
func (g Go) Settings(ctx context.Context, names ...string) ([]string, error) {
	result, err := g.run(ctx, append([]string{"env", "-json"}, names...)...)
	if err != nil {
		return nil, err
	}
	var byName map[string]string
	if err := json.Unmarshal(result.Stdout, &byName); err != nil {
		return nil, fmt.Errorf("go env: %s", result.Tail())
	}
	values := make([]string, len(names))
	for i, name := range names {
		values[i] = byName[name]
	}
	return values, nil
}

// trimCache bounds a build cache by size; the go command does so only by age.
// What was used lately is spared, since another build may be reading it.
func trimCache(dir string) {
	const limit, lately, stamp = 2 << 30, 2 * time.Hour, "crossexam-trimmed"
	if info, err := os.Lstat(filepath.Join(dir, stamp)); err == nil && time.Since(info.ModTime()) < time.Hour {
		return
	}
	_ = atomicfile.Write(dir, stamp, nil)
	trim.To(limit, dir, func(_ string, info fs.FileInfo) bool { return time.Since(info.ModTime()) > lately })
}
