package verifytest_test

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/testrepo"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers"
	"github.com/crossexam/crossexam/providers/fake"
	"github.com/crossexam/crossexam/verify"
	"github.com/crossexam/crossexam/verify/verifytest"
)

const found = `{"findings": [{"id": "ignores-tax", "title": "Total ignores the tax", "file": "cart/cart.go", "location": "3", "isReal": true}]}`

// reader reads cmd/shop/main.go, answers in prose at first, and then finds the defect.
func reader() panel.Skeptic {
	script := fake.Says("Let me think.", found)
	return panel.SkepticFunc(func(ctx context.Context, a panel.Assignment) (panel.Reply, error) {
		if _, err := fs.ReadFile(a.Trees.Head, "cmd/shop/main.go"); err != nil {
			return panel.Reply{}, err
		}
		return script.Attack(ctx, a)
	})
}

// review changes cart.go to total, in a shop whose other files are overlaid with both.
func review(t testing.TB, v verify.Verifier, total string, both testrepo.Files) *verify.Report {
	after := testrepo.Files{"cart/cart.go": "package cart\n\nfunc Total(price, tax int) int { return " + total + " }\n"}
	report, err := v.Review(t.Context(), verify.SnapshotOf(testrepo.FS(shop(), both), testrepo.FS(shop(), both, after)), panel.Hunt())
	require.NoError(t, err)
	return report
}

func record(t *testing.T, file string, live panel.Skeptic) (report *verify.Report, errs []string) {
	t.Setenv(verifytest.RecordEnv, "1")
	defer t.Setenv(verifytest.RecordEnv, "")
	s := observe(t, func(t testing.TB) { report = review(t, three(verifytest.Replay(t, file, live)), "price", nil) })
	return report, s.errors
}

func TestReplay(t *testing.T) {
	file := filepath.Join(t.TempDir(), "testdata", "tax.json")
	live, errs := record(t, file, reader())
	require.Empty(t, errs)
	require.Len(t, live.Confirmed, 1)

	t.Run("gives the same report", func(t *testing.T) {
		never := fake.Clean()
		again := review(t, three(verifytest.Replay(t, file, never)), "price", testrepo.Files{"unread.go": "package m\n"})
		assert.Equal(t, live.Confirmed, again.Confirmed)
		assert.Equal(t, 2, again.Seats[0].Attempts)
		assert.Empty(t, never.Asked())
	})
	t.Run("another diff is stale", func(t *testing.T) {
		fails(t, func(t testing.TB) {
			assert.Equal(t, verify.Escalate, review(t, three(verifytest.Replay(t, file, nil)), "price * 2", nil).Outcome)
		}, "is stale", "-recorded +now", "* 2", "CROSSEXAM_RECORD=1 go test -count=1 -run '^TestReplay$/^another_diff_is_stale$'")
	})
	t.Run("a file that was read is stale", func(t *testing.T) {
		fails(t, func(t testing.TB) {
			review(t, three(verifytest.Replay(t, file, nil)), "price", testrepo.Files{"cmd/shop/main.go": "package main\n"})
		}, "is stale", "head:cmd/shop/main.go")
	})
	t.Run("other seats are stale", func(t *testing.T) {
		with := func(lens panel.Lens) func(testing.TB) {
			return func(t testing.TB) {
				review(t, verify.Verifier{Panel: panel.Of(verifytest.Replay(t, file, nil), lens)}, "price", nil)
			}
		}
		fails(t, with(panel.Security), "nobody asked")
		fails(t, with(panel.Concurrency), "no answer left for seat concurrency")
	})
	t.Run("a failed recording keeps the old one", func(t *testing.T) {
		before := testrepo.Contents(t, filepath.Dir(file))
		_, errs := record(t, file, fake.Fails(errors.New("no key")))
		assert.Contains(t, strings.Join(errs, ""), "no key")
		assert.Equal(t, before, testrepo.Contents(t, filepath.Dir(file)))
	})
}

func TestRecordingsMayLieInTheTree(t *testing.T) {
	walker := panel.SkepticFunc(func(ctx context.Context, a panel.Assignment) (panel.Reply, error) {
		if err := os.CopyFS(t.TempDir(), a.Trees.Head); err != nil {
			return panel.Reply{}, err
		}
		return fake.Clean().Attack(ctx, a)
	})
	file := filepath.Join(t.TempDir(), "one.json")
	_, errs := record(t, file, walker)
	require.Empty(t, errs)
	data, err := os.ReadFile(file)
	require.NoError(t, err)

	added := testrepo.Files{"cart/testdata/one.json": string(data), "cart/two.json": string(data)}
	assert.NoError(t, review(t, three(verifytest.Replay(t, file, nil)), "price", added).Err())
	added["cart/testdata/prices.json"] = "{}"
	fails(t, func(t testing.TB) { review(t, three(verifytest.Replay(t, file, nil)), "price", added) }, "changed since: head:cart")
}

func TestReplayOfAModelKeepsNoKey(t *testing.T) {
	const key = "key-of-the-test-0123456789abcdef"
	t.Setenv("OPENAI_API_KEY", key)
	file := filepath.Join(t.TempDir(), "model.json")
	_, errs := record(t, file, providers.NewSkeptic(fake.NewModel(strings.Replace(found, "the tax", key, 1)), nil))
	require.Empty(t, errs)
	data, err := os.ReadFile(file)
	require.NoError(t, err)
	assert.NotContains(t, string(data), key)
	verifytest.Confirms(t, review(t, three(verifytest.Replay(t, file, nil)), "price", nil), "ignores-tax")
}

func TestUnusableRecordings(t *testing.T) {
	t.Setenv(verifytest.RecordEnv, "")
	dir := testrepo.Write(t, t.TempDir(), testrepo.Files{"cut": `{"schema": 1, "ca`, "newer": `{"schema": 2, "calls": 7}`, "empty": "{}"})
	for name, want := range map[string]string{"missing": "record it with", "cut": "unexpected end", "newer": "upgrade", "empty": "no calls"} {
		fails(t, func(t testing.TB) { verifytest.Replay(t, filepath.Join(dir, name), nil) }, "cannot be used", want)
	}
}
