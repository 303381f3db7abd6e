// Command mergegate stands for a team's own tool, whose "land" merges a branch
// only once it passes review:
//
//	mergegate land BRANCH
package main

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"

	"github.com/crossexam/crossexam/render"
	"github.com/crossexam/crossexam/verify"
	"github.com/crossexam/crossexam/verify/config"
)

func main() {
	if len(os.Args) != 3 || os.Args[1] != "land" {
		log.Fatal("usage: mergegate land BRANCH")
	}
	if err := land(context.Background(), os.Stdout, ".", os.Args[2]); err != nil {
		log.Fatal(render.Inert(err.Error()))
	}
}

func land(ctx context.Context, w io.Writer, dir, branch string) error {
	// The seats are those of the project's .crossexam.yaml, or else the Go toolchain.
	// The decision is saved in the audit trail.
	result, err := config.Runner{Save: true}.Review(ctx, verify.Request{Dir: dir, Base: "HEAD", Head: branch})
	if err != nil {
		return err
	}
	report := result.Report
	if err := (render.Text{}).Render(w, report); err != nil {
		return err
	}
	if err := report.Err(); err != nil {
		return err
	}
	// Merge the commit that was examined, not the branch, which may have moved since.
	merge := exec.CommandContext(ctx, "git", "-C", dir, "merge", "--ff-only", report.Head)
	if out, err := merge.CombinedOutput(); err != nil {
		return fmt.Errorf("git merge: %w: %s", err, out)
	}
	return nil
}
