package panel

import (
	"slices"

	"github.com/crossexam/crossexam/internal/secret"
	"github.com/crossexam/crossexam/internal/value/deep"
	"github.com/crossexam/crossexam/internal/value/slice"
)

// Masked returns a copy of r without its secrets: whatever has the shape of one,
// the model keys in the environment, and any further keys given.
//
// A reproduction loses only those keys. It has yet to run, and a test often
// holds a made-up token on which its result depends. Package verify masks it
// in full once it has run.
func (r Reply) Masked(keys ...string) Reply {
	masker := secret.NewMasker(keys...)
	masked := deep.Map(r, masker.Mask)
	written := r.Reproductions()
	for i, repro := range masked.Reproductions() {
		*repro = deep.Map(*written[i], masker.MaskKeys)
	}
	return masked
}

// Reproductions returns the failing tests of r's findings, and then those of its verdicts.
func (r Reply) Reproductions() []*Reproduction {
	cases := slices.Concat(r.Findings, slice.Map(r.Verdicts, func(v Verdict) Finding { return v.Case }))
	repros := slice.Map(cases, func(f Finding) *Reproduction { return f.Repro })
	return slice.Filter(repros, func(repro *Reproduction) bool { return repro != nil })
}
