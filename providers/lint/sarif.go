package lint

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/crossexam/crossexam/internal/format/sarif"
	"github.com/crossexam/crossexam/internal/match/baseline"
	"github.com/crossexam/crossexam/panel"
)

func examineLint(ctx context.Context, q *inquiry) error {
	head, err := q.lint(ctx, q.Head)
	if err != nil {
		return err
	}
	q.Ran("Ran %s.", q.command)
	q.vouchForLinted(head)
	if len(head.Results) == 0 {
		return nil
	}
	base, noBase := q.lint(ctx, q.Base)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	} else if noBase != nil { // the change may be the one that sets the linter up
		q.Note("Results on lines that did not change are only suspected, because on the base: %v", noBase)
	}
	reports := asReports(head)
	severities := map[string]panel.Level{"error": panel.High, "note": panel.Low}
	for i, brought := range q.Brought(reports, asReports(base)) {
		r := head.Results[i]
		if !brought {
			continue
		}
		f := panel.Finding{
			Rule: RuleLint, Severity: panel.Medium, Suspected: noBase != nil && !q.Wrote(reports[i]),
			Title: r.Message, File: r.File, Line: r.Line, Attack: q.Plain(q.command),
			Evidence: fmt.Sprintf("%s: %s (%s %s)", r.Level, r.Message, r.Tool, r.Rule),
		}
		if level, ok := severities[r.Level]; ok {
			f.Severity = level
		}
		if f.File == "" {
			f.File = q.AnyFile()
		}
		q.Find(r.Rule+"-"+path.Base(f.File), f)
	}
	return nil
}

// lint runs the linter on a tree, and names the log's files from its root.
func (q *inquiry) lint(ctx context.Context, tree fs.FS) (sarif.Log, error) {
	out, err := q.run(ctx, tree)
	if err != nil {
		return sarif.Log{}, err
	}
	log, err := sarif.Read(bytes.Join(out.reports, []byte("\n")))
	switch {
	case err != nil:
		return sarif.Log{}, fmt.Errorf("%s; the linter exited with status %d: %s", q.Plain(err.Error()), out.ExitCode, q.Plain(out.Tail()))
	case out.ExitCode < 0 || out.ExitCode > 128, out.ExitCode != 0 && len(log.Results) == 0:
		// Linters exit with a status other than 0 for their results, too.
		return sarif.Log{}, fmt.Errorf("the linter failed with status %d: %s", out.ExitCode, q.Plain(out.Tail()))
	}
	for i, r := range log.Results {
		log.Results[i].Message = q.Plain(r.Message)
		if r.File != "" {
			log.Results[i].File = q.locate(tree, out, r.File)
		}
	}
	for i, name := range log.Files {
		log.Files[i] = q.locate(tree, out, name)
	}
	return log, nil
}

func asReports(log sarif.Log) (reports []baseline.Report) {
	for _, r := range log.Results {
		reports = append(reports, baseline.Report{Rule: r.Rule, Message: r.Message, File: r.File, Line: r.Line})
	}
	return reports
}

// vouchForLinted trusts the log's list of files only if it names a clean one:
// many linters list just those that they have a result for.
func (q *inquiry) vouchForLinted(log sarif.Log) {
	faulted := map[string]bool{}
	for _, r := range log.Results {
		faulted[r.File] = true
	}
	if !slices.ContainsFunc(log.Files, func(name string) bool { return !faulted[name] }) {
		q.vouchForAll()
		return
	}
	q.Vouch(log.Files...)
	for _, f := range q.Files {
		if faulted[f.Path] || f.Deleted && slices.ContainsFunc(log.Files, func(name string) bool { return path.Ext(name) == path.Ext(f.Path) }) {
			q.Vouch(f.Path)
		} else if f.Exempt == "" {
			q.Gap(f.Path, "the linter does not list it among the files that it read")
		}
	}
}
