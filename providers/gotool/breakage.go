package gotool

import (
	"fmt"

	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/internal/golang/scope"
	"github.com/crossexam/crossexam/panel"
)

// A brokenBuild is a build that fails on the head.
type brokenBuild struct {
	*scope.Breakage
	file   string // to point at, if no error has a place
	old    bool   // it fails on the base too
	needed bool   // the change cannot be examined without it
}

// judgeBuild reports a broken build. The error is for one that leaves the change unexamined.
func (r *review) judgeBuild(b brokenBuild) error {
	f := b.finding()
	output := textenc.Clip(r.Plain(b.Output), 1000)
	switch {
	case b.old && !b.needed:
		f.Rule = RuleAlreadyFailing
		f.Severity = panel.Low
		f.Suspected = true
		f.Title = b.What + " did not build before the change either"
	case b.MayBeTheMachines():
		return fmt.Errorf("%s cannot be built here; check the toolchain, and run go mod download: %s", b.What, output)
	case b.old:
		return fmt.Errorf("%s builds neither before nor after the change: %s", b.What, output)
	}
	r.Report(f)
	return nil
}

func (b brokenBuild) finding() panel.Finding {
	at := scope.Place{File: b.file, Line: 1}
	if len(b.Places) > 0 {
		at = b.Places[0]
	}
	return panel.Finding{
		ID: b.What, Rule: RuleBuildBroken, Severity: panel.Critical, Title: b.What + " does not build",
		File: at.File, Line: at.Line, Evidence: b.Output,
	}
}
