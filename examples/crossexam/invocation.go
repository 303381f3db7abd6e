package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// An invocation is one run of a subcommand: its flags, and where it writes.
type invocation struct {
	*flag.FlagSet
	stdout, stderr *os.File
	dir            string // the value of -C

	synopsis string
	args     []string
}

func newInvocation(sub subcommand, args []string, stdout, stderr *os.File) *invocation {
	inv := &invocation{
		FlagSet: flag.NewFlagSet(sub.name, flag.ContinueOnError), stdout: stdout, stderr: stderr, args: args,
		synopsis: strings.TrimSpace("crossexam " + sub.name + " [FLAG]... " + sub.args),
	}
	inv.SetOutput(io.Discard)
	inv.StringVar(&inv.dir, "C", ".", "work in `DIR`; file arguments are relative to it")
	return inv
}

// list defines a flag that may be repeated.
func (inv *invocation) list(values *[]string, name, usage string) {
	inv.Func(name, usage+" (repeatable)", func(value string) error {
		*values = append(*values, value)
		return nil
	})
}

// parse reads the flags, which may stand among the arguments, and returns at
// least `least` and at most `most` arguments.
func (inv *invocation) parse(least, most int) (operands []string, err error) {
	for rest := inv.args; len(rest) > 0; {
		if err := inv.Parse(rest); errors.Is(err, flag.ErrHelp) {
			fmt.Fprintf(inv.stdout, "usage: %s\n\n", inv.synopsis)
			inv.SetOutput(inv.stdout)
			inv.PrintDefaults()
			return nil, err
		} else if err != nil {
			return nil, fmt.Errorf("%w; run crossexam %s -h", err, inv.Name())
		}
		left := inv.Args()
		if read := len(rest) - len(left); len(left) == 0 || read > 0 && rest[read-1] == "--" {
			operands = append(operands, left...)
			break
		}
		operands, rest = append(operands, left[0]), left[1:]
	}
	if len(operands) < least || len(operands) > most {
		return nil, fmt.Errorf("got %d arguments; usage: %s", len(operands), inv.synopsis)
	}
	return operands, nil
}

// printJSON writes value to standard output.
func (inv *invocation) printJSON(value any) error {
	encoder := json.NewEncoder(inv.stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// path resolves a file argument.
func (inv *invocation) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(inv.dir, name)
}

// load reads the file that an argument names, or standard input for "-", and parses it.
func load[T any](inv *invocation, name string, parse func([]byte) (T, error)) (value T, err error) {
	var data []byte
	if name == "-" {
		data, err = io.ReadAll(os.Stdin)
	} else {
		data, err = os.ReadFile(inv.path(name))
	}
	if err != nil {
		return value, err
	}
	if value, err = parse(data); err != nil {
		return value, fmt.Errorf("%s: %w", name, err)
	}
	return value, nil
}

// asIs is the parser, for load, of a file that is wanted as it is. An empty file is not nil.
func asIs(data []byte) ([]byte, error) { return append([]byte{}, data...), nil }
