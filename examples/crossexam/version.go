package main

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/crossexam/crossexam/verify"
)

func printVersion(_ context.Context, inv *invocation) (verify.Outcome, error) {
	if _, err := inv.parse(0, 0); err != nil {
		return "", err
	}
	version := "(devel)"
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		version = build.Main.Version
	}
	platform := runtime.GOOS + "/" + runtime.GOARCH
	_, err := fmt.Fprintln(inv.stdout, "crossexam", version, runtime.Version(), platform)
	return verify.Pass, err
}
