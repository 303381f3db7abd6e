package contract

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/crossexam/crossexam/internal/format/strictyaml"
	"github.com/crossexam/crossexam/internal/store/peek"
)

// Load reads and validates the contract in a file. See [Parse].
func Load(path string) (*Contract, error) {
	data, err := peek.File(os.Open, path, strictyaml.MaxBytes+1)
	if err != nil {
		return nil, fmt.Errorf("reading the contract: %w", err)
	}
	c, err := Parse(data)
	if invalid := (*Error)(nil); errors.As(err, &invalid) {
		invalid.File = path
	}
	return c, err
}

// Parse reads a contract written in JSON or YAML, plain or as the front matter
// of a Markdown file, and checks it as [Contract.Validate] does. The error is
// an [*Error].
//
// An unknown key is refused, with one exception: inside a slot or among the
// invariants, a key that is no slip for a known one is kept as [Extra].
func Parse(data []byte) (*Contract, error) {
	c, lines, err := decode(data)
	if err != nil {
		return nil, err
	}
	v := validator{lines: lines}
	v.contract(c)
	if err := v.err(); err != nil {
		return nil, err
	}
	return c, nil
}

// UnmarshalJSON reads the keys that [Parse] reads, so that a contract inside a
// larger document loses none of its demands. It does not validate.
func (c *Contract) UnmarshalJSON(data []byte) error {
	decoded, _, err := decode(data)
	if err == nil {
		*c = *decoded
	}
	return err
}

func decode(data []byte) (*Contract, strictyaml.Lines, error) {
	root, _, err := strictyaml.Parse(data)
	if err != nil {
		return nil, nil, syntaxError(err)
	}
	respell(root)
	var doc struct {
		Contract
		// Notes for people and for other tools.
		Version         strictyaml.Node `json:"anvil_contract_version"`
		Created         strictyaml.Node `json:"created"`
		SourceIntent    strictyaml.Node `json:"source_intent"`
		Notes           strictyaml.Node `json:"notes"`
		CounterExamples strictyaml.Node `json:"counter_examples"`
	}
	lines, err := root.Decode(&doc)
	if err != nil {
		return nil, nil, syntaxError(err)
	}
	return &doc.Contract, lines, nil
}

// respell rewrites the second spellings that differ in shape, not only in name.
func respell(root *strictyaml.Node) {
	root.Pairs = slices.DeleteFunc(root.Pairs, func(p strictyaml.Pair) bool {
		return strings.HasPrefix(p.Key, "ledger_")
	})
	if criteria := root.Get("criteria"); criteria != nil {
		for _, c := range criteria.Items {
			hoist(c.Get("functional"), "probe", "")
		}
	}
	invariants := root.Get("invariants")
	hoist(invariants, "coverage", "coverage.")
	for _, key := range []string{"public_api_unchanged", "no_secret_patterns"} {
		switch n := invariants.Get(key); {
		case n == nil || n.Kind != strictyaml.Literal:
		case strings.EqualFold(n.Text, "true"):
			n.Text = "*"
		case strings.EqualFold(n.Text, "false"):
			n.Kind = strictyaml.Null
		}
	}
	if invariants == nil {
		return
	}
	for i, p := range invariants.Pairs {
		if _, slip := strictyaml.Nearest(p.Key, []string{"coverage"}); slip && p.Value.Get("new_code_minimum") != nil {
			invariants.Pairs[i].Key += ".new_code_minimum" // so that it is refused as the slip that it is
		}
	}
}

// hoist moves the keys of the mapping under key up into n.
func hoist(n *strictyaml.Node, key, prefix string) {
	if inner := n.Get(key); inner != nil && inner.Kind == strictyaml.Map {
		for _, p := range n.Take(key).Pairs {
			p.Key = prefix + p.Key
			n.Pairs = append(n.Pairs, p)
		}
	}
}

func syntaxError(err error) *Error {
	errs := []error{err}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		errs = joined.Unwrap()
	}
	invalid := &Error{}
	for _, err := range errs {
		at := &strictyaml.Error{Message: err.Error()}
		errors.As(err, &at)
		invalid.Problems = append(invalid.Problems, Problem{at.Line, at.Message})
	}
	return invalid
}
