// Command prbot posts a review to a pull request on GitHub: one summary that it
// keeps up to date, a comment on the line of each new defect, and a reply when one is fixed.
//
//	crossexam review --head "$SHA" --since last.json --out json=report.json
//	GITHUB_TOKEN=... prbot -repo OWNER/NAME -pr 12 report.json
//
// It runs none of the change's code, and keeps no state but its own comments.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/google/go-github/v93/github"

	"github.com/crossexam/crossexam/render"
	"github.com/crossexam/crossexam/verify"
)

func main() {
	ctx, cancel := context.WithTimeout(context.Background(), 15*time.Minute)
	err := run(ctx, os.Args[1:])
	cancel()
	if err != nil {
		fmt.Fprintln(os.Stderr, "prbot:", render.Inert(err.Error()))
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string) error {
	var b bot
	flags := flag.NewFlagSet("prbot", flag.ExitOnError)
	repo := flags.String("repo", os.Getenv("GITHUB_REPOSITORY"), "the repository, as `OWNER/NAME`")
	flags.IntVar(&b.number, "pr", 0, "the pull request's `NUMBER`")
	flags.StringVar(&b.login, "login", "github-actions[bot]", "the `NAME` that the token posts under")
	pause := flags.Duration("pause", time.Second, "wait `DURATION` before each write, as GitHub asks")
	_ = flags.Parse(args) // it exits on an error
	b.owner, b.repo, _ = strings.Cut(*repo, "/")
	token := os.Getenv("GITHUB_TOKEN")
	if b.repo == "" || b.number < 1 || flags.NArg() != 1 || token == "" {
		return errors.New("usage: GITHUB_TOKEN=... prbot -repo OWNER/NAME -pr NUMBER REPORT.json")
	}
	file, err := os.Open(flags.Arg(0))
	if err != nil {
		return err
	}
	defer file.Close()
	report, err := verify.ReadReport(file)
	if err != nil {
		return err
	}
	api := cmp.Or(os.Getenv("GITHUB_API_URL"), "https://api.github.com")
	b.Client, err = github.NewClient(github.WithURLs(&api, nil), github.WithAuthToken(token),
		github.WithTransport(patient{*pause}), github.WithDisableRateLimitCheck())
	if err != nil {
		return err
	}
	return b.post(ctx, report)
}
