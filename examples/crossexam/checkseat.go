package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/crossexam/crossexam/verify"
	"github.com/crossexam/crossexam/verify/config"
)

func checkSeat(ctx context.Context, inv *invocation) (verify.Outcome, error) {
	format := inv.String("format", "text", "print as `NAME`: text or json")
	timeout := inv.Duration("timeout", 15*time.Minute, "give up after `DURATION`")
	args, err := inv.parse(1, 1)
	switch {
	case err != nil:
		return "", err
	case *format != "text" && *format != "json":
		return "", errors.New("--format is text or json")
	case *timeout <= 0:
		return "", errors.New("--timeout must be more than zero")
	}
	conf, err := config.Runner{}.Load(os.DirFS(inv.dir), inv.dir)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, *timeout, fmt.Errorf("timed out after %v", *timeout))
	defer cancel()
	inv.say("The seat gets a tiny change in a directory of its own, and none of your files.")
	checkup, err := conf.CheckSeat(ctx, args[0])
	if err != nil {
		return "", err
	}
	outcome := verify.Fail
	if checkup.OK() {
		outcome = verify.Pass
	}
	if *format == "text" {
		_, err = fmt.Fprint(inv.stdout, checkup)
		return outcome, err
	}
	return outcome, inv.printJSON(checkup)
}
