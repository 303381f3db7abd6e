package probe_test

import (
	"context"
	"fmt"
	"log"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/contract/probe"
)

func ExampleRun() {
	c := &contract.Contract{Feature: "Checkout", Criteria: []contract.Criterion{{
		Name:        "total",
		Exists:      &contract.Exists{Files: []string{"cart"}, Symbols: []string{"Total"}},
		Substantive: &contract.Substantive{Inputs: []contract.Input{{Call: "Total(2, 3)", Want: "5"}}},
		Wired:       &contract.Wired{EntryPoint: "cmd/shop"},
		Functional:  &contract.Functional{MustPass: []string{"TestTotal"}},
	}}}
	result, err := probe.Run(context.Background(), c, "testdata/shop", nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Status())
	fmt.Println(result.Criteria[0].Levels.Wired.Evidence)
	// Output:
	// pass
	// main.main (cmd/shop/main.go:5) -> cart.Total (cmd/shop/main.go:5)
}

func ExampleWired() {
	slot := contract.Wired{EntryPoint: "./cmd/shop", Symbols: []string{"cart.Total"}}
	fmt.Println(probe.Wired(context.Background(), "testdata/shop", slot, nil).Status)
	// Output: pass
}
