// Command crossexam decides whether a code change does what it claims.
//
// It is the library's reference command, and uses only the public API. Run
// "crossexam help" for its subcommands. The result goes to standard output and
// progress to standard error. The exit status is 0 for a pass, 1 for a fail, 2
// if it could not run, and 3 for an escalation.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/crossexam/crossexam/render"
	"github.com/crossexam/crossexam/verify"
)

// A subcommand returns the outcome that decides the exit status. An error means status 2.
type subcommand struct {
	name, args, summary string
	run                 func(context.Context, *invocation) (verify.Outcome, error)
}

var subcommands = []subcommand{
	{"review", "", "put a change to a panel of skeptics", review},
	{"check-seat", "SEAT", "try one model or agent on a tiny change, and say what worked", checkSeat},
	{"tally", "REPLY...", "count saved replies, one seat a file", tally},
	{"probe", "CONTRACT", "check a contract: exists, substantive, wired, functional", probeContract},
	{"loop", "[REQUEST]", "build, attack and retry until the work passes", runLoop},
	{"render", "REPORT.json", "write a saved report in another format", renderReport},
	{"waive", "REPORT.json ID", "dismiss a finding for good, with a reason", waive},
	{"audit", auditArgs, "query the audit trail", runAudit},
	{"eval", evalArgs, "score the panel on bugs that a repository shipped; eval mine finds them", runEval},
	{"hook", "claude|codex|gemini|cursor", "be a coding agent's stop hook", runHook},
	{"init", "", "write first settings, and on request a workflow, hooks or a contract", runInit},
	{"version", "", "print the version", printVersion},
}

const (
	exitPass     = 0
	exitFail     = 1
	exitError    = 2
	exitEscalate = 3
)

func main() {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGQUIT}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	// A second Ctrl-C ends the process at once. A terminal that closes may hang up twice.
	context.AfterFunc(ctx, func() { signal.Reset(os.Interrupt, syscall.SIGTERM, syscall.SIGQUIT) })
	code := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(code)
}

func run(ctx context.Context, args []string, stdout, stderr *os.File) int {
	if len(args) == 0 {
		usage(stderr)
		return exitError
	}
	for _, sub := range subcommands {
		if sub.name == args[0] || sub.name == "version" && args[0] == "--version" {
			outcome, err := sub.run(ctx, newInvocation(sub, args[1:], stdout, stderr))
			return status(outcome, err, stderr)
		}
	}
	switch args[0] {
	case "help", "-h", "-help", "--help":
		usage(stdout)
		return exitPass
	}
	return status("", fmt.Errorf("unknown command %q: run crossexam help", args[0]), stderr)
}

func status(outcome verify.Outcome, err error, stderr io.Writer) int {
	switch {
	case errors.Is(err, flag.ErrHelp):
		return exitPass
	case err != nil:
		fmt.Fprintln(stderr, "crossexam:", render.Inert(err.Error()))
		return exitError
	case outcome == verify.Pass:
		return exitPass
	case outcome == verify.Fail:
		return exitFail
	}
	return exitEscalate
}

func usage(w io.Writer) {
	fmt.Fprint(w, "usage: crossexam COMMAND [FLAG]... [ARGUMENT]...\n\n")
	for _, sub := range subcommands {
		fmt.Fprintf(w, "  %-10s %s\n", sub.name, sub.summary)
	}
	fmt.Fprint(w, "\nRun crossexam COMMAND -h for its flags.\n"+
		"Exit status: 0 pass, 1 fail, 2 could not run, 3 escalate.\n")
}
