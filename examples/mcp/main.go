// Command mcp serves crossexam to a coding agent, over the Model Context Protocol
// on standard input and output. Its tools are review, check_claims, probe and rerun_test.
//
//	mcp -C REPOSITORY -base origin/main -contract plans/contract.yaml
//
// Whatever can name a command or a seat is fixed here, and is no tool's argument:
// the repository, the contract, and the base, from which the settings are read.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:])
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "mcp:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) (err error) {
	t := &tools{life: ctx}
	flags := flag.NewFlagSet("mcp", flag.ExitOnError)
	flags.StringVar(&t.request.Dir, "C", ".", "serve the repository in `DIR`")
	flags.StringVar(&t.request.Base, "base", "", "compare with the merge base of `REV` (default: the default branch)")
	flags.StringVar(&t.contractPath, "contract", "", "offer to probe the contract in `FILE`, which is relative to DIR")
	_ = flags.Parse(args) // it exits on an error

	server := mcp.NewServer(&mcp.Implementation{Name: "crossexam", Version: "1"}, nil)
	mcp.AddTool(server, &mcp.Tool{
		Name:        "review",
		Description: "Have independent reviewers hunt for defects in the working tree's changes. It may take minutes.",
	}, t.review)
	mcp.AddTool(server, &mcp.Tool{
		Name:        "check_claims",
		Description: "Have independent reviewers try to refute claims about the working tree's changes.",
	}, t.checkClaims)
	mcp.AddTool(server, &mcp.Tool{
		Name:        "rerun_test",
		Description: "Run a finding's failing test on the working tree, in a sandbox, to see whether a fix works.",
	}, t.rerunTest)
	if t.contractPath != "" {
		if !filepath.IsAbs(t.contractPath) {
			t.contractPath = filepath.Join(t.request.Dir, t.contractPath)
		}
		if t.contract, err = os.ReadFile(t.contractPath); err != nil {
			return err
		}
		mcp.AddTool(server, &mcp.Tool{
			Name:        "probe",
			Description: "Check that what the contract asks for exists, does the work, is wired in and is tested.",
		}, t.probe)
	}
	return server.Run(ctx, &mcp.StdioTransport{})
}
