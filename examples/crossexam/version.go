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
	_, err := fmt.Fprintf(inv.stdout, "crossexam %s %s %s/%s\n", version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
	return verify.Pass, err
}
