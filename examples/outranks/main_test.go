package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
)

func TestOneReproducedRefutationWins(t *testing.T) {
	testrepo.NeedSandbox(t)
	assert.Equal(t, "fail 1 against 2 reproduced\n", testrepo.Stdout(t, main))
}
