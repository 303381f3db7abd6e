package testreport_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/format/testreport"
)

const junit = "> npm test\n" + `<?xml version="1.0" encoding="ISO-8859-1"?>
<testsuites name="run"><testsuite name="cart" file="cart.js">
<testcase name="adds" classname="cart"/>
<testcase name="rounds" line="7"><failure message="off">` + "\x1b[31m" + `by one&#27;</failure></testcase>
<testsuite name="tax"><testcase name="later"><skipped/></testcase></testsuite>
</testsuite></testsuites>
done <testsuite name="db"><error message="no server"/></testsuite>`

const tap = `TAP version 14
# Subtest: cart
    ok 1 - later # SKIP
    1..1
ok 1 - cart
not ok 2 - item \#2
  ---
  error: |
    ok 9 - only text
  ...
ok 3 sums
1..3
`

func TestJUnit(t *testing.T) {
	cases, err := testreport.JUnit([]byte(junit))
	require.NoError(t, err)
	assert.Equal(t, []testreport.Case{
		{Suite: []string{"cart"}, Name: "adds", Status: testreport.Pass, File: "cart.js"},
		{Suite: []string{"cart"}, Name: "rounds", Status: testreport.Fail, Message: "off\nby one", File: "cart.js", Line: 7},
		{Suite: []string{"cart", "tax"}, Name: "later", Status: testreport.Skip, File: "cart.js"},
		{Name: "db", Status: testreport.Fail, Message: "no server"},
	}, cases)

	_, err = testreport.JUnit([]byte(junit[:150]))
	assert.ErrorContains(t, err, "damaged")
	_, err = testreport.JUnit([]byte(tap))
	assert.ErrorIs(t, err, testreport.ErrNoReport)
}

func TestTAP(t *testing.T) {
	cases, err := testreport.TAP([]byte(tap))
	require.NoError(t, err)
	assert.Equal(t, []testreport.Case{
		{Suite: []string{"cart"}, Name: "later", Status: testreport.Skip},
		{Name: "cart", Status: testreport.Skip},
		{Name: "item #2", Status: testreport.Fail, Message: "error: |\nok 9 - only text"},
		{Name: "sums", Status: testreport.Pass},
	}, cases)

	for text, want := range map[string]string{
		"1..2\nok 1\n":               "plans 2 tests, but has 1",
		"ok 1\n":                     "no plan",
		"1..1\nok 1\nBail out! db\n": "gave up",
		"okay\n":                     "no test report",
	} {
		_, err := testreport.TAP([]byte(text))
		assert.ErrorContains(t, err, want)
	}
}

func TestReadTellsTheFormatsApart(t *testing.T) {
	for _, text := range []string{junit, tap} {
		cases, err := testreport.Read([]byte(text))
		require.NoError(t, err)
		assert.Len(t, cases, 4)
	}
	_, err := testreport.Read([]byte("ok  \texample.com/m\t0.1s\nok 3 files checked\n"))
	require.ErrorIs(t, err, testreport.ErrNoReport)
	_, err = testreport.Read([]byte("1\x00.\x00.\x001\x00"))
	assert.ErrorContains(t, err, "UTF-16")
}

func FuzzJUnit(f *testing.F) { fuzz(f, junit, testreport.JUnit) }
func FuzzTAP(f *testing.F)   { fuzz(f, tap, testreport.TAP) }

func fuzz(f *testing.F, seed string, read func([]byte) ([]testreport.Case, error)) {
	f.Add([]byte(seed))
	f.Fuzz(func(t *testing.T, data []byte) {
		cases, _ := read(data)
		for _, c := range cases {
			assert.NotEmpty(t, c.Status)
			assert.True(t, c.Message == "" || c.Status == testreport.Fail)
		}
	})
}
