package probe

import (
	"context"
	"encoding/json"
	"io/fs"
	"maps"
	"slices"

	"github.com/crossexam/crossexam/internal/value/unique"
)

// An Invariant is a check of the caller's own on the whole change. Any answer
// but [Pass] or [Fail], or an error, is unknown. Invariants are called one at a
// time, and must return when the context ends.
type Invariant func(context.Context, Change) (Check, error)

// A Change is what an [Invariant] examines. The trees are valid during the call.
type Change struct {
	Head fs.FS
	// Base is nil if the probe was given neither a base nor a diff that fits the head.
	Base fs.FS
	// Setting is the value of the invariant's key in the contract, or nil.
	Setting json.RawMessage
}

func (p *prober) invariants(ctx context.Context) []InvariantResult {
	results := []InvariantResult{}
	record := func(key string, check func() Check) {
		c := p.settle(ctx, check)
		r := InvariantResult{Invariant: key, Status: c.Status, Evidence: c.Evidence}
		if c.Status == Unknown {
			r.Evidence, r.Warning = "not checked", c.Evidence
		}
		results = append(results, r)
	}
	v := p.contract.Invariants
	if v.NoNewDependencies {
		record("no_new_dependencies", func() Check { return p.noNewDependencies(ctx) })
	}
	if len(v.PublicAPIUnchanged) > 0 {
		record("public_api_unchanged", func() Check { return p.publicAPIUnchanged(ctx) })
	}
	if len(v.NoSecretPatterns) > 0 {
		record("no_secret_patterns", func() Check { return p.noSecrets(ctx) })
	}
	if v.NewCodeCoverage > 0 {
		record("coverage.new_code_minimum", func() Check { return p.newCodeCoverage(ctx) })
	}
	keys := unique.Sorted(slices.Collect(maps.Keys(v.Custom)), slices.Collect(maps.Keys(p.opts.Invariants)))
	for _, key := range keys {
		record(key, func() Check { return p.custom(ctx, key) })
	}
	return results
}

func (p *prober) custom(ctx context.Context, key string) Check {
	check := p.opts.Invariants[key]
	if check == nil {
		hint := didYouMean(key, slices.Sorted(maps.Keys(p.opts.Invariants)))
		return unknown("no check is known for the invariant %q; remove it, or supply one%s", key, hint)
	}
	change := Change{Head: p.head.FS, Setting: p.contract.Invariants.Custom[key]}
	if base, err := p.baseTree(ctx); err == nil {
		change.Base = base.FS
	}
	return ask("the check", func() (Check, error) { return check(ctx, change) })
}
