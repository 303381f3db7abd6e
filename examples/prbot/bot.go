package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/google/go-github/v93/github"

	"github.com/crossexam/crossexam/render"
	"github.com/crossexam/crossexam/verify"
)

// A bot speaks on one pull request.
type bot struct {
	*github.Client
	owner, repo, login string
	number             int
}

// maxInline keeps a flood of findings in the summary.
const maxInline = 20

// marker is the hidden first line by which the bot knows a comment of its own.
func marker(kind, fingerprint string) string {
	return fmt.Sprintf("<!-- crossexam %s %.64x -->", kind, fingerprint)
}

func (b bot) post(ctx context.Context, r *verify.Report) error {
	pull, _, err := b.PullRequests.Get(ctx, b.owner, b.repo, b.number)
	if err != nil {
		return err
	}
	if head := pull.GetHead().GetSHA(); head != r.Head {
		return fmt.Errorf("the report is of %q, and the pull request is at %s: review that commit", r.Head, head)
	}
	if err := b.summarise(ctx, r); err != nil {
		return err
	}
	posted := map[string]int64{} // comments, by marker
	for c, err := range b.PullRequests.ListCommentsIter(ctx, b.owner, b.repo, b.number, nil) {
		if err != nil {
			return err
		}
		if c.GetUser().GetLogin() == b.login { // anyone can paste a marker
			first, _, _ := strings.Cut(c.GetBody(), "\n")
			posted[strings.TrimSpace(first)] = c.GetID()
		}
	}
	return errors.Join(b.commentOnNew(ctx, r, posted), b.replyToFixed(ctx, r, posted))
}

func (b bot) summarise(ctx context.Context, r *verify.Report) error {
	var text strings.Builder
	if err := (render.Comment{}).Render(&text, r); err != nil {
		return err
	}
	summary := github.IssueCommentRequest{Body: marker("summary", "") + "\n" + strings.TrimSpace(text.String())}
	for c, err := range b.Issues.ListCommentsIter(ctx, b.owner, b.repo, b.number, nil) {
		if err != nil {
			return err
		}
		if c.GetUser().GetLogin() == b.login && strings.HasPrefix(c.GetBody(), marker("summary", "")) {
			if c.GetBody() != summary.Body {
				_, _, err = b.Issues.UpdateComment(ctx, b.owner, b.repo, c.GetID(), summary)
			}
			return err
		}
	}
	_, _, err := b.Issues.CreateComment(ctx, b.owner, b.repo, b.number, summary)
	return err
}

// commentOnNew posts one comment at a time, since GitHub refuses a whole review for one bad anchor.
func (b bot) commentOnNew(ctx context.Context, r *verify.Report, posted map[string]int64) error {
	patches := map[string]string{}
	for file, err := range b.PullRequests.ListFilesIter(ctx, b.owner, b.repo, b.number, nil) {
		if err != nil {
			return err
		}
		patches[file.GetFilename()] = file.GetPatch()
	}
	for _, e := range r.Confirmed[:min(len(r.Confirmed), maxInline)] {
		mark := marker("finding", e.Fingerprint)
		at, onDiff := render.AnchorIn(patches[e.File], e.Finding)
		if e.Advice || !onDiff || posted[mark] != 0 {
			continue // the summary has it
		}
		comment := github.CreatePullRequestCommentRequest{
			Body: mark + "\n" + render.Inline(r, e, at), CommitID: r.Head, Path: e.File,
			Line: &at.Line, Side: new("RIGHT"),
		}
		if at.StartLine > 0 {
			comment.StartLine, comment.StartSide = &at.StartLine, comment.Side
		}
		_, response, err := b.PullRequests.CreateComment(ctx, b.owner, b.repo, b.number, comment)
		anchorRefused := response != nil && response.StatusCode == http.StatusUnprocessableEntity
		if err != nil && !anchorRefused {
			return err
		}
	}
	return nil
}

func (b bot) replyToFixed(ctx context.Context, r *verify.Report, posted map[string]int64) error {
	for _, f := range r.Followup {
		thread, mark := posted[marker("finding", f.Fingerprint)], marker("fixed", f.Fingerprint)
		if f.Fate != verify.FateFixed || thread == 0 || posted[mark] != 0 {
			continue
		}
		how := "the seats looked again, and did not find it"
		if f.ByProof {
			how = "its test passes now"
		}
		body := fmt.Sprintf("%s\nFixed in %s: %s.", mark, r.Head, how)
		_, _, err := b.PullRequests.CreateCommentInReplyTo(ctx, b.owner, b.repo, b.number, body, thread)
		if err != nil {
			return err
		}
	}
	return nil
}
