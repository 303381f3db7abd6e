package modeltest

import (
	"context"
	"encoding/json"
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/crossexam/crossexam/providers"
	"github.com/crossexam/crossexam/providers/fake"
)

func direct(v Vendor) providers.ModelFunc {
	return func(ctx context.Context, req providers.Request) (providers.Response, error) {
		wire, err := json.Marshal(req)
		if err != nil {
			return providers.Response{}, err
		}
		return v(ctx, wire)
	}
}

func TestFake(t *testing.T) {
	Run(t, func(_ *testing.T, v Vendor) providers.Model { return &fake.Model{Func: direct(v)} }, nil)
}

// Each rule must catch the fault that it is there for.
func TestRulesCanFail(t *testing.T) {
	type request = providers.Request
	type response = providers.Response
	faults := []struct {
		before func(*request)
		after  func(*response, *error)
	}{
		{before: func(r *request) { r.System = "" }},
		{after: func(r *response, _ *error) { r.Usage.InputTokens -= r.Usage.CachedTokens }},
		{after: func(r *response, _ *error) { r.Stop = providers.Done }},
		{before: func(r *request) { r.Messages = r.Messages[:1] }},
		{after: func(_ *response, err *error) { *err = nil }},
		{before: func(r *request) { r.System = "QUESTION_1" }},
		{after: func(_ *response, err *error) { *err = errors.New("lost") }},
	}
	assert.Len(t, faults, len(rules))
	for i, fault := range faults {
		err := rules[i].check(t.Context(), func(v Vendor) providers.Model {
			return providers.ModelFunc(func(ctx context.Context, req request) (response, error) {
				if fault.before != nil {
					fault.before(&req)
				}
				resp, err := direct(v)(ctx, req)
				if fault.after != nil {
					fault.after(&resp, &err)
				}
				return resp, err
			})
		})
		assert.Error(t, err, rules[i].name)
	}
}
