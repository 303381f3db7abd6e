package config_test

import (
	"fmt"
	"log"
	"testing/fstest"

	"github.com/crossexam/crossexam/verify/config"
)

func ExampleLoad() {
	c, err := config.Load(fstest.MapFS{".crossexam.yaml": {Data: []byte(`
models:
  big: anthropic:a-large-model
seats: [tools, correctness=big, security=big]
`)}})
	if err != nil {
		log.Fatal(err)
	}
	v, err := c.Verifier(nil)
	if err != nil {
		log.Fatal(err)
	}
	for _, seat := range v.Panel.Seats {
		fmt.Println(seat.Name)
	}
	// Output:
	// tests
	// vet
	// stubs
	// differential
	// correctness
	// security
}

func ExampleLoad_mistake() {
	_, err := config.Load(fstest.MapFS{".crossexam.yaml": {Data: []byte("policy: any-one\nfailon: high\n")}})
	fmt.Println(err)
	// Output: .crossexam.yaml: line 2: unknown key "failon"; did you mean "failOn"?
}
