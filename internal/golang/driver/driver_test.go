package driver

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type box struct {
	Items  []string
	Next   *box
	hidden int
}

func (b *box) Add(item string) {
	b.Items = append(b.Items, item)
	b.hidden++
}

func open(name string) (*box, error) {
	if name == "" {
		return &box{}, errors.New("no name")
	}
	return &box{}, nil
}

var registry = Registry{Module: "github.com/crossexam/crossexam", Types: map[int]any{0: (*string)(nil)}, Values: map[int]any{
	0: open,
	1: func(s string) byte { return s[9] },
	2: func(s string) { panic(s) },
	3: func(s string) string { return strings.Repeat(s, -len(s)) },
	4: func(string) {
		for Hit(0) {
		}
	},
	5: func(int) {},
}}

func callOf(fn Node, text string) Node {
	return Node{Op: Call, Kids: []Node{fn, {Op: Literal, Text: text, Kids: []Node{{Op: NamedType}}}}}
}

func outcomeOf(steps ...Node) *Outcome {
	s := newServer(&registry)
	defer s.ticker.Stop()
	work, running = 0, true
	defer func() { running = false }()
	r := reader{rest: string((&Node{Op: Steps, Kids: steps}).Append(nil))}
	program := r.node()
	return Outcomes(append([]byte("noise"), frame(s.run(&program).append(nil))...))[0]
}

func TestAProgramShowsWhatACallerCanSee(t *testing.T) {
	add := callOf(Node{Op: Method, Text: "Add", Kids: []Node{{Op: Var}}}, "a")

	opened := outcomeOf(callOf(Node{Op: Symbol}, "name"), add)
	refused := outcomeOf(callOf(Node{Op: Symbol}, ""), add)

	assert.Contains(t, opened.Facts, Fact{Step: 2, Path: ".Items", Member: "Items", Form: GoSyntax, Value: `[]string{"a"}`})
	for _, f := range opened.Facts {
		assert.NotContains(t, f.Path, "hidden")
	}
	require.Equal(t, Returned, refused.Ending)
	assert.Equal(t, []Fact{{Var: 1, Form: Failed, Value: "true", Remark: "no name"}}, refused.Facts,
		"a result that comes with an error is neither seen nor used")
}

func TestEndings(t *testing.T) {
	for symbol, want := range map[int]Ending{1: Crashed, 2: Panicked, 3: Crashed, 4: Spun, 5: Invalid, 6: Invalid} {
		assert.Equal(t, want, outcomeOf(callOf(Node{Op: Symbol, N: symbol}, "a")).Ending, "symbol %d", symbol)
	}
}

func FuzzOutcomes(f *testing.F) {
	f.Add(frame((&Outcome{Hits: []int{1}, Facts: []Fact{{Path: ".A"}}}).append(nil)))
	f.Fuzz(func(t *testing.T, output []byte) {
		for _, o := range Outcomes(output) {
			assert.Equal(t, []*Outcome{o}, Outcomes(frame(o.append(nil))))
		}
	})
}
