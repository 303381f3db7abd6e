// Fourstates takes one feature from nothing to done, and probes it at each step.
// Every unfinished state is stopped at a level of its own.
package main

import (
	"context"
	_ "embed"
	"fmt"
	"log"
	"os"
	"strings"
	"testing/fstest"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/contract/probe"
)

//go:embed contract.yaml
var contractFile []byte

func main() {
	c, err := contract.Parse(contractFile)
	if err != nil {
		log.Fatal(err)
	}
	tree := fstest.MapFS{}
	for _, step := range steps {
		for name, content := range step.edits {
			tree[name] = &fstest.MapFile{Data: []byte(content)}
		}
		result, err := probeTree(c, tree)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%-16s%s\n", step.name+":", describe(result.Criteria[0]))
	}
}

func probeTree(c *contract.Contract, tree fstest.MapFS) (*probe.Result, error) {
	dir, err := os.MkdirTemp("", "fourstates")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := os.CopyFS(dir, tree); err != nil {
		return nil, err
	}
	return probe.Run(context.Background(), c, dir, nil)
}

func describe(c probe.CriterionResult) string {
	for _, level := range c.Levels.List() {
		if level.Check.Status != probe.Pass {
			reason, _, _ := strings.Cut(level.Check.Evidence, "\n")
			return fmt.Sprintf("stopped at %s: %s", level.Name, reason)
		}
	}
	return "all four levels pass"
}
