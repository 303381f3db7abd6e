package providers_test

import (
	"context"
	"fmt"
	"log"

	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers"
	"github.com/crossexam/crossexam/providers/anthropic"
	"github.com/crossexam/crossexam/providers/fake"
	"github.com/crossexam/crossexam/providers/openai"
)

func ExampleNewSkeptic() {
	model := fake.NewModel(`{"findings": [{"id": "divide-by-zero", "file": "mean.go", "location": "Mean, 9", "isReal": true}]}`)
	p := panel.Of(providers.NewSkeptic(model, nil), panel.Correctness, panel.FailurePaths)

	ballots, err := p.Convene(context.Background(), panel.Assignment{Task: panel.Hunt()}, nil)
	if err != nil {
		log.Fatal(err)
	}
	for _, b := range ballots {
		fmt.Println(b.Name, b.Findings[0].ID, b.Findings[0].Line)
	}
	// Output:
	// correctness divide-by-zero 9
	// failure-paths divide-by-zero 9
}

// Seats from different vendors share fewer blind spots.
func ExampleNewSkeptic_vendors() {
	hosted := providers.NewSkeptic(anthropic.New("your-model", nil), &providers.Options{
		Price: &providers.Price{Input: 3, Output: 15, CacheRead: 0.3},
	})
	local := providers.NewSkeptic(
		openai.New("your-local-model", &openai.Options{BaseURL: "http://127.0.0.1:8080/v1", NoKey: true}),
		&providers.Options{Price: &providers.Price{}},
	)
	p := panel.Panel{MaxCost: 2, Seats: []panel.Seat{
		{Skeptic: hosted, Lens: panel.Correctness},
		{Skeptic: hosted, Lens: panel.Security},
		{Skeptic: local, Lens: panel.FailurePaths, Budget: 40_000},
	}}

	estimate := p.Estimate(panel.Assignment{Task: panel.Hunt()})
	fmt.Printf("about $%.1f\n", estimate.Cost)
	// Output: about $0.1
}

func ExampleParseReply() {
	text := "<think>Perhaps {\"refuted\": false}.</think>\n```json\n{\"Refuted\": \"true\", \"attack\": \"Mean(nil)\",}\n```"
	reply, err := providers.ParseReply([]byte(text), panel.Refute("Mean handles an empty slice"))
	fmt.Println(reply.Verdicts[0].Answer, reply.Notes, err)

	_, err = providers.ParseReply([]byte(`{"findings": [{"id": "a", "isReal": tr`), panel.Hunt())
	fmt.Println(err)
	// Output:
	// defect [repaired a trailing comma] <nil>
	// unreadable reply: it is cut short
}

func ExampleAskJSON() {
	model := fake.NewModel("Here you are:\n```json\n{\"risks\": [\"rounding\", \"overflow\",]}\n```")

	var answer struct{ Risks []string }
	_, err := providers.AskJSON(context.Background(), model, providers.Request{
		Messages: []providers.Message{{Text: `List the risks of an invoice total, as {"risks": [...]}.`}},
	}, &answer)
	fmt.Println(answer.Risks, err)
	// Output: [rounding overflow] <nil>
}
