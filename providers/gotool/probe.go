package gotool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/contract/probe"
	"github.com/crossexam/crossexam/internal/format/textenc"
	"github.com/crossexam/crossexam/internal/golang/syntax"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/witness"
)

// Probe returns a witness, named "probe", that runs [probe.Run] on the head,
// with the review's trees in place of those in opts. A level or an invariant that
// fails is a finding; one that is unknown makes the witness absent. It vouches
// for the files that the green criteria name under Exists.
//
// The contract must not change while the seat is in use. The probe has no sandbox.
func Probe(c *contract.Contract, opts *probe.Options) panel.Seat {
	w := prober{contract: c, opts: *cmp.Or(opts, &probe.Options{})}
	return witness.New("probe", w.examine, &witness.Options{Ready: w.ready})
}

type prober struct {
	contract *contract.Contract
	opts     probe.Options
}

func (w prober) ready(context.Context) error {
	if w.contract == nil {
		return errors.New("the probe witness has no contract: load one with contract.Load")
	}
	if err := w.contract.Validate(); err != nil || !w.contract.IsGo() {
		return err
	}
	return needGo("probe")
}

func (w prober) examine(ctx context.Context, r *witness.Review) error {
	if err := w.ready(ctx); err != nil {
		return err
	}
	w.opts.Base, w.opts.Head = r.Base.FS, r.Head.FS
	var result *probe.Result
	err := r.Head.Use(ctx, func(dir string) (err error) {
		result, err = probe.Run(ctx, w.contract, dir, &w.opts)
		return err
	})
	if err != nil {
		return err
	}

	var unknown []error
	for _, c := range result.Criteria {
		unknown = append(unknown, w.judgeCriterion(r, c))
	}
	for _, inv := range result.Invariants {
		switch inv.Status {
		case probe.Pass:
			r.Ran("The invariant %s holds.", inv.Invariant)
		case probe.Fail:
			r.Report(panel.Finding{
				ID: inv.Invariant, Rule: RuleInvariant, Severity: panel.High,
				Title:    "The invariant " + inv.Invariant + " is broken",
				Evidence: inv.Evidence,
			})
		default:
			unknown = append(unknown, unchecked(r, "the invariant "+inv.Invariant, cmp.Or(inv.Warning, inv.Evidence)))
		}
	}
	if err = errors.Join(unknown...); err == nil && result.Status() == probe.Unknown {
		err = errors.New("the probe could not check the whole contract")
	}
	return err
}

func (w prober) judgeCriterion(r *witness.Review, c probe.CriterionResult) error {
	var named []string
	for _, declared := range w.contract.Criteria {
		if declared.Name == c.ID && declared.Exists != nil {
			for _, name := range declared.Exists.Files {
				named = append(named, path.Clean(name))
			}
		}
	}
	var own []string
	for _, f := range r.Files {
		if slices.Contains(named, f.Path) || syntax.IsCode(f.Path) && slices.Contains(named, path.Dir(f.Path)) {
			own = append(own, f.Path)
		}
	}
	for _, level := range c.Levels.List() {
		switch {
		case level.Check == nil:
			return unchecked(r, "the criterion "+c.ID, "its level "+level.Name+" was not run")
		case level.Check.Status == probe.Fail:
			files := slices.DeleteFunc(named, func(name string) bool {
				info, err := fs.Stat(r.Head.FS, name)
				return err != nil || info.IsDir()
			})
			r.Report(panel.Finding{
				ID: c.ID, Rule: RuleCriterion, Severity: panel.High,
				Title: fmt.Sprintf("The criterion %s fails at the level %s", c.ID, level.Name),
				File:  cmp.Or(slices.Concat(own, files)...), Evidence: level.Check.Evidence,
			})
			return nil
		case level.Check.Status != probe.Pass:
			return unchecked(r, "the criterion "+c.ID+", at the level "+level.Name+",", level.Check.Evidence)
		}
	}
	r.Ran("The criterion %s passes all four levels of the probe.", c.ID)
	r.Vouch(own...)
	return nil
}

func unchecked(r *witness.Review, what, why string) error {
	return fmt.Errorf("%s could not be checked: %s", what, textenc.Clip(r.Plain(why), 500))
}
