package config

import (
	"context"
	"fmt"

	"github.com/crossexam/crossexam/providers"
)

// CheckSeat is [providers.CheckSeat] for the seat that use describes, as in
// [Seat].Use. The error is for a seat that cannot be built, or that is a witness.
func (c *Config) CheckSeat(ctx context.Context, use string) (providers.Checkup, error) {
	if err := c.validate(); err != nil {
		return providers.Checkup{}, err
	}
	s, err := c.parse(Seat{Use: use})
	if err != nil {
		return providers.Checkup{}, err
	}
	if s.witness() {
		return providers.Checkup{}, fmt.Errorf("%s is a witness, which works on your own code: "+
			"try it in a review, or name a model, an agent or a cmd seat", s.kind)
	}
	skeptic, err := s.voter(c, s)
	if err != nil {
		return providers.Checkup{}, err
	}
	return providers.CheckSeat(ctx, skeptic), nil
}
