package verifytest_test

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
)

// A spy is a test whose failures are noted instead of reported.
type spy struct {
	testing.TB
	mu            sync.Mutex
	errors, skips []string
	cleanups      []func()
}

// observe runs f as a test of its own, cleanups included.
func observe(t *testing.T, f func(testing.TB)) *spy {
	s := &spy{TB: t}
	var wg sync.WaitGroup
	wg.Go(func() { f(s) })
	wg.Wait()
	for _, cleanup := range slices.Backward(s.cleanups) {
		cleanup()
	}
	return s
}

func (s *spy) Errorf(format string, args ...any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.errors = append(s.errors, fmt.Sprintf(format, args...))
}

func (s *spy) Fatalf(format string, args ...any) {
	s.Errorf(format, args...)
	runtime.Goexit()
}

func (s *spy) Skipf(format string, args ...any) {
	s.skips = append(s.skips, fmt.Sprintf(format, args...))
	runtime.Goexit()
}

func (s *spy) Fatal(args ...any) { s.Fatalf("%s", fmt.Sprint(args...)) }
func (s *spy) Cleanup(f func())  { s.cleanups = append(s.cleanups, f) }
func (s *spy) Failed() bool      { return len(s.errors) > 0 }
func (s *spy) Skipped() bool     { return len(s.skips) > 0 }

// fails checks that f fails its test, in words that hold each of wants.
func fails(t *testing.T, f func(testing.TB), wants ...string) {
	t.Helper()
	said := strings.Join(observe(t, f).errors, "\n")
	for _, want := range wants {
		assert.Contains(t, said, want)
	}
}
