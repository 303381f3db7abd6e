package verifytest

import (
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/render"
)

// A rule is one demand of an interface. Its check returns how it was broken.
type rule struct {
	name  string
	check func() error
}

func enforce(t testing.TB, kind string, rules ...rule) {
	t.Helper()
	for _, r := range rules {
		if err := guarded(r.check); err != nil {
			t.Errorf("%s must %s: %s", kind, r.name, render.Inert(err.Error()))
		}
	}
}

func guarded(f func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("it panicked: %v", p)
		}
	}()
	return f()
}

// together calls f for 0 to n-1 at once, and returns the first of the errors.
func together(n int, f func(i int) error) error {
	errs := make([]error, n)
	var wg sync.WaitGroup
	for i := range errs {
		wg.Go(func() { errs[i] = guarded(func() error { return f(i) }) })
	}
	wg.Wait()
	return each(errs, func(err error) error { return err })
}

// each returns the first error that f gives for an element.
func each[T any](list []T, f func(T) error) error {
	for _, v := range list {
		if err := f(v); err != nil {
			return err
		}
	}
	return nil
}

// same returns an error with a diff if two values differ.
func same[T any](want, got T) error {
	if diff := cmp.Diff(want, got); diff != "" {
		return errors.New("(-want +got)\n" + diff)
	}
	return nil
}

// repeatable checks that f gives for each input, among concurrent calls, what it gave alone.
func repeatable[In, Out any](inputs []In, f func(In) Out) error {
	want := slice.Map(inputs, f)
	return together(2*len(inputs), func(i int) error { return same(want[i%len(inputs)], f(inputs[i%len(inputs)])) })
}
