package lint

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/format/sarif"
	"github.com/crossexam/crossexam/internal/value/unique"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/witness"
)

func examineLint(ctx context.Context, r *review) error {
	head, err := r.lint(ctx, r.Head)
	if err != nil {
		return err
	}
	r.Ran("Ran %s.", r.command)
	r.vouchForLinted(head)
	if len(head.Results) == 0 {
		return nil
	}
	base, noBase := r.lint(ctx, r.Base)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	} else if noBase != nil { // the change may be the one that sets the linter up
		r.Note("Results on lines that did not change are only suspected, because on the base: %v", noBase)
	}
	for _, f := range r.Brought(asFindings(head), asFindings(base)) {
		f.ID = f.Rule + "-" + path.Base(f.File)
		f.Rule = RuleLint
		f.Suspected = noBase != nil && !r.Wrote(f.File, f.Line)
		f.Attack = r.command
		r.Report(f)
	}
	return nil
}

// lint runs the linter on a tree, and names the log's files from its root.
func (r *review) lint(ctx context.Context, side *witness.Side) (sarif.Log, error) {
	out, err := r.run(ctx, side)
	if err != nil {
		return sarif.Log{}, err
	}
	log, err := sarif.Read(bytes.Join(out.reports, []byte("\n")))
	switch {
	case err != nil:
		return sarif.Log{}, fmt.Errorf("%s; the linter exited with status %d: %s",
			r.Plain(err.Error()), out.ExitCode, r.Plain(out.Tail()))
	case out.ExitCode < 0 || out.ExitCode > 128, out.ExitCode != 0 && len(log.Results) == 0:
		// Linters exit with a status other than 0 for their results, too.
		return sarif.Log{}, fmt.Errorf("the linter failed with status %d: %s", out.ExitCode, r.Plain(out.Tail()))
	}
	for _, list := range [][]sarif.Result{log.Results, log.Warnings} {
		for i, result := range list {
			list[i].Message = r.Plain(result.Message)
			if result.File != "" {
				list[i].File = r.locate(side, out, result.File)
			}
		}
	}
	for i, name := range log.Files {
		log.Files[i] = r.locate(side, out, name)
	}
	return log, nil
}

func asFindings(log sarif.Log) (findings []panel.Finding) {
	severities := map[string]panel.Level{"error": panel.High, "note": panel.Low}
	for _, r := range log.Results {
		findings = append(findings, panel.Finding{
			Rule: r.Rule, Severity: cmp.Or(severities[r.Level], panel.Medium),
			Title: r.Message, File: r.File, Line: r.Line,
			Evidence: fmt.Sprintf("%s: %s (%s %s)", r.Level, r.Message, r.Tool, r.Rule),
		})
	}
	return findings
}

// vouchForLinted vouches for the changed files that the linter gives no reason to doubt.
func (r *review) vouchForLinted(log sarif.Log) {
	faulted := map[string]bool{}
	for _, result := range log.Results {
		faulted[result.File] = true
	}
	// Many linters list only the files that they have a result for.
	listsAll := slices.ContainsFunc(log.Files, func(name string) bool { return !faulted[name] })
	warned := r.hearWarnings(log)
	for _, f := range r.Files {
		standsForIt := func(name string) bool {
			return name == f.Path || f.Deleted && path.Ext(name) == path.Ext(f.Path)
		}
		switch {
		case warned[f.Path] != "":
			r.Gap(f.Path, "the linter warns: "+warned[f.Path])
		case !listsAll || faulted[f.Path] || slices.ContainsFunc(log.Files, standsForIt):
			r.Vouch(f.Path)
		case f.Exempt == "":
			r.Gap(f.Path, "the linter does not list it among the files that it read")
		}
	}
}

// hearWarnings returns, by changed file, a warning that the linter may not have
// checked it. Those about no file become one note.
func (r *review) hearWarnings(log sarif.Log) map[string]string {
	warned := map[string]string{}
	var general []string
	for _, w := range log.Warnings {
		// A linter that warns, and shows neither a rule nor a result, may have checked nothing.
		aboutAll := w.File == "" && !log.HasRules && len(log.Results) == 0
		for _, f := range r.Files {
			if aboutAll || w.File == f.Path || w.File == "" && mentions(w.Message, f.Path) > 0 {
				warned[f.Path] = w.Message
			}
		}
		if w.File == "" {
			general = append(general, w.Message)
		}
	}
	if len(general) > 0 {
		r.Note("The linter warns: %s", strings.Join(unique.Of(general), "; "))
	}
	return warned
}
