package config

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/contract/probe"
	"github.com/crossexam/crossexam/verify"
)

// Probe is [verify.Probe] for the contract in a file, with the tool output that
// was captured beside it. Unless opts has a Judge, the voting seats rule on
// effects that are given in prose. An error comes beside a result as for [Runner.Review].
func (r Runner) Probe(
	ctx context.Context, req verify.Request, contractFile string, opts *probe.Options,
) (*probe.Result, error) {
	terms, err := contract.Load(contractFile)
	if err != nil {
		return nil, err
	}
	c, err := r.Load(nil, req.Dir) // stays so where there is no base to read settings from
	if err != nil {
		return nil, err
	}
	o := *cmp.Or(opts, &probe.Options{})
	if err := o.ReadCaptured(filepath.Dir(contractFile)); err != nil {
		return nil, err
	}
	if o.Judge == nil {
		o.Judge = func(ctx context.Context, q probe.Question) (probe.Check, error) { return c.judge(ctx, q) }
	}
	result, err := verify.Probe(ctx, r.configured(req, func(loaded *Config) { c = loaded }), terms, &o)
	if result != nil && r.Save {
		err = errors.Join(err, notSaved(result.Save(filepath.Dir(contractFile))))
	}
	return result, err
}

// judge builds its verifier late, so that a probe with no prose needs no seat.
func (c *Config) judge(ctx context.Context, q probe.Question) (probe.Check, error) {
	v, err := c.Verifier(nil)
	if err != nil {
		return probe.Check{}, err
	}
	return v.Judge(ctx, q)
}
