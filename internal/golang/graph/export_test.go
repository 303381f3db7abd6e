package graph

import (
	"errors"

	"github.com/crossexam/crossexam/internal/value/slice"
)

// FromCommands follows calls from every main function.
func (p *Program) FromCommands() *Reach { return p.From(slice.Filter(p.Funcs(), (*Func).IsMain)...) }

// Err returns the reasons why the packages that the roots need do not build.
func (r *Reach) Err() error {
	var errs []error
	for _, pkg := range r.s.prog.Packages {
		if r.s.linked[pkg] {
			errs = append(errs, pkg.Err)
		}
	}
	return errors.Join(errs...)
}
