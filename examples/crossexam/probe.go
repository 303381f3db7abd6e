package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"path/filepath"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/contract/probe"
	"github.com/crossexam/crossexam/render"
	"github.com/crossexam/crossexam/verify"
	"github.com/crossexam/crossexam/verify/config"
)

func probeContract(ctx context.Context, inv *invocation) (verify.Outcome, error) {
	var req verify.Request
	var opts probe.Options
	var seats []string
	out := outputFlags(inv)
	inv.StringVar(&req.Base, "base", "", "hold the invariants against the merge base of `REV` (default: as for review)")
	inv.DurationVar(&opts.Timeout, "timeout", 0, "end one build, test run or command after `DURATION` (default 15m)")
	inv.list(&seats, "seat", "let `[LENS=]KIND[:ARGUMENT]` judge effects that are given in prose")
	noSave := inv.Bool("no-save", false, "do not write verify/verify-result.json beside the contract")
	args, err := inv.parse(1, 1)
	if err != nil {
		return "", err
	}
	path := inv.path(args[0])
	c, err := contract.Load(path)
	if err != nil {
		return "", err
	}
	if err := opts.ReadCaptured(filepath.Dir(path)); err != nil {
		return "", err
	}

	conf := &config.Config{} // stays so where there is no base to read settings from
	req.Dir, req.Configure = inv.dir, func(trusted fs.FS, req *verify.Request) (err error) {
		if conf, err = config.Load(trusted); err == nil {
			conf.Apply(req)
		}
		return err
	}
	opts.Judge = func(ctx context.Context, q probe.Question) (probe.Check, error) {
		conf.Dir = inv.dir
		errSeats := conf.SetSeats(seats...)
		v, err := conf.Verifier(nil)
		if err := errors.Join(errSeats, err); err != nil {
			return probe.Check{}, err
		}
		return v.Judge(ctx, q)
	}
	result, err := verify.Probe(ctx, req, c, &opts)
	if result == nil {
		return "", err
	}

	report := render.FromProbe(result)
	if out.format == "json" {
		err = errors.Join(resultJSON(inv.stdout, result), out.writeFiles(report))
	} else {
		err = out.write(report)
	}
	if !*noSave {
		err = errors.Join(err, result.Save(filepath.Dir(path)))
	}
	return report.Outcome, err
}

// resultJSON prints the probe's result as it is saved, without a report around it.
func resultJSON(w io.Writer, result *probe.Result) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(result)
}
