package providers_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/crossexam/crossexam/internal/dev/wiretest"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers"
	"github.com/crossexam/crossexam/providers/fake"
	"github.com/crossexam/crossexam/providers/openai"
)

const findsIt = `{"findings": [{"id": "panic", "file": "mean.go", "location": "9", "isReal": true}]}`

func ExampleCheckSeat() {
	model := fake.NewModel(`{"findings": [], "attacks_that_failed": ["Negative numbers."]}`)
	checkup := providers.CheckSeat(context.Background(), providers.NewSkeptic(model, nil))
	for _, step := range checkup.Steps {
		fmt.Println(step.Name, step.Result)
	}
	fmt.Println("fit for a review:", checkup.OK())
	// Output:
	// setup ok
	// key ok
	// tools weak
	// schema ok
	// reply ok
	// defect failed
	// cost weak
	// fit for a review: false
}

// results returns the result of each step, in order.
func results(c providers.Checkup) string {
	var all []string
	for _, s := range c.Steps {
		all = append(all, string(s.Result))
	}
	return strings.Join(all, " ")
}

func TestCheckSeatOnAServer(t *testing.T) {
	reads, answers := calls("read_file", `{"path": "go.mod"}`), says(findsIt)
	reads.Usage = panel.Usage{InputTokens: 2000, OutputTokens: 20}
	answers.Usage = panel.Usage{InputTokens: 2100, OutputTokens: 80}
	server := wiretest.Serve(t, wiretest.Chat, wiretest.Turns(reads, answers))
	skeptic := providers.NewSkeptic(openai.New("owl-9", &openai.Options{BaseURL: server.URL, NoKey: true}),
		&providers.Options{Price: &providers.Price{Input: 1, Output: 10}, CacheDir: t.TempDir()})
	for range 2 {
		checkup := providers.CheckSeat(t.Context(), skeptic)
		assert.Equal(t, "ok ok ok ok ok ok ok", results(checkup), checkup)
		assert.True(t, checkup.OK())
		assert.Contains(t, checkup.String(), "4100 tokens in and 100 out, $0.0051")
	}
	sent := server.Requests()
	require.Len(t, sent, 4, "no cache answers for the server")
	assert.Contains(t, sent[1].Body, "response_format")
	assert.Contains(t, sent[1].Body, "example.com/stats")
}

func TestCheckSeatNamesTheStep(t *testing.T) {
	model := func(turns ...providers.Response) panel.Skeptic {
		return providers.NewSkeptic(providers.ModelFunc(func(context.Context, providers.Request) (providers.Response, error) {
			if len(turns) == 0 {
				return providers.Response{}, errors.New("HTTP 400: \x1b[2J " + token)
			}
			turn := turns[0]
			turns = turns[1:]
			return turn, nil
		}), nil)
	}
	bare := says(findsIt)
	bare.ToolsRefused, bare.SchemaRefused = true, true
	// The steps are setup, key, tools, schema, reply, defect and cost.
	for name, c := range map[string]struct {
		seat panel.Skeptic
		want string
		ok   bool
	}{
		"no seat":             {nil, "failed", false},
		"no model":            {providers.NewSkeptic(nil, nil), "failed", false},
		"a wrong key":         {model(), "ok failed skipped skipped skipped skipped skipped", false},
		"a result is refused": {model(calls("list_files", "{}")), "ok ok failed skipped failed skipped skipped", false},
		"a bad call":          {model(calls("read", "{}"), says(findsIt)), "ok ok weak ok ok ok weak", true},
		"a bare server":       {model(bare), "ok ok weak weak ok ok weak", true},
		"prose":               {model(says("Fine. " + token)), "ok ok weak weak failed skipped skipped", false},
		"no model to watch":   {providers.Saved([]byte(findsIt)), "ok ok ok weak", true},
		"another defect":      {providers.Saved([]byte(strings.Replace(findsIt, "9", "7", 1))), "ok ok failed weak", false},
		"it is cleared":       {providers.Saved([]byte(strings.Replace(findsIt, "true", "false", 1))), "ok ok failed weak", false},
	} {
		checkup := providers.CheckSeat(t.Context(), c.seat)
		assert.Equal(t, c.want, results(checkup), "%s:\n%s", name, checkup)
		assert.Equal(t, c.ok, checkup.OK(), name)
		assert.NotContains(t, wiretest.JSON(checkup), token, name)
		assert.NotContains(t, checkup.String(), "\x1b", name)
	}
}
