package config

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/crossexam/crossexam/internal/format/strictyaml"
	"github.com/crossexam/crossexam/internal/value/slice"
	"github.com/crossexam/crossexam/panel"
	"github.com/crossexam/crossexam/providers/gotool"
	"github.com/crossexam/crossexam/quorum"
	"github.com/crossexam/crossexam/verify"
)

// A problem is what is wrong with the value of one key.
type problem struct {
	key string
	err error
}

func (p problem) Error() string { return p.key + ": " + p.err.Error() }
func (p problem) Unwrap() error { return p.err }

// A checker collects problems.
type checker struct{ found []problem }

func (k *checker) check(key string, err error) {
	if err != nil {
		k.found = append(k.found, problem{key, err})
	}
}

func (k *checker) require(ok bool, key, message string) {
	if !ok {
		k.check(key, errors.New(message))
	}
}

// oneOf accepts an empty value too.
func (k *checker) oneOf(key, value string, known ...string) {
	if value != "" && !slices.Contains(known, strings.ToLower(value)) {
		k.check(key, fmt.Errorf("unknown value %q: use one of %s", value, strings.Join(known, ", ")))
	}
}

func (k *checker) globs(key string, globs []string) {
	for i, glob := range globs {
		k.require(doublestar.ValidatePattern(glob), fmt.Sprintf("%s[%d]", key, i),
			"it is no valid glob: close its brackets and braces")
	}
}

// notNegative checks each field of a struct of numbers.
func (k *checker) notNegative(key string, numbers reflect.Value) {
	for i := range numbers.NumField() {
		n := numbers.Field(i)
		k.require(n.Convert(reflect.TypeFor[float64]()).Float() >= 0,
			key+"."+numbers.Type().Field(i).Tag.Get("json"), "it must not be negative")
	}
}

func (c *Config) validate() error {
	return errors.Join(slice.Map(c.problems(), func(p problem) error { return p })...)
}

func (c *Config) problems() []problem {
	var k checker
	if c.Policy != "" {
		_, err := quorum.Parse(c.Policy)
		k.check("policy", err)
	}
	k.oneOf("isolation", c.Isolation, "auto", "bwrap", "wasm")
	k.oneOf("consensusMode", c.Consensus, "unanimous", "majority", "weighted")
	k.oneOf("escalationStrategy", c.Escalation, "human-review", "downgrade", "fail-with-report")
	k.require(c.RetryBudget >= 0, "retryBudget", "it must not be negative")
	k.require(c.CacheDir == "" || filepath.IsAbs(c.CacheDir), "cacheDir",
		"it must be an absolute path outside the tree, since whoever can write there can vote")
	if rate := c.AcceptableErrorRate; rate != nil {
		k.require(0 <= *rate && *rate <= 1, "acceptableErrorRate", "it is a share from 0 to 1, such as 0.08 for 8%")
	}
	k.notNegative("limits", reflect.ValueOf(c.Limits))
	k.globs("exclude", c.Exclude)
	k.globs("carry", c.Carry)
	k.globs("highStakesPatterns", c.HighStakes)
	k.globs("protectedPaths", c.Protected)
	c.checkActions(&k, "actions", c.Actions)
	c.checkPathRules(&k)
	c.checkModels(&k)
	for key, seat := range c.declaredSeats() {
		c.checkSeat(&k, key, *seat)
	}
	for _, role := range c.roles() {
		// A critic's model is looked up only when the critic is seated, so that
		// settings written for another tool do not stop a review that has no critics.
		_, err := threshold(role.Veto)
		k.check(role.key("vetoThreshold"), err)
		k.require(role.Weight >= 0, role.key("weight"), "it must not be negative")
		_, err = role.lens()
		k.check(role.key("specialization"), err)
	}
	return k.found
}

func (c *Config) checkActions(k *checker, under string, actions map[string]verify.Action) {
	rules := c.Registry.rules()
	for _, rule := range slices.Sorted(maps.Keys(actions)) {
		key := under + "." + rule
		if !slices.Contains(rules, rule) {
			nearest, _ := strictyaml.Nearest(rule, rules)
			k.check(key, fmt.Errorf("no witness has this rule; the nearest is %q", nearest))
		}
		k.require(actions[rule] != "", key, "give an action: fail, escalate, note or off")
		k.oneOf(key, string(actions[rule]), "fail", "escalate", "note", "off")
	}
}

func (c *Config) checkModels(k *checker) {
	for _, alias := range slices.Sorted(maps.Keys(c.Models)) {
		key, m := "models."+alias, c.Models[alias]
		kind, name, _ := strings.Cut(m.Use, ":")
		k.require(isAgent(kind) || isVendor(kind) && name != "", key,
			`an alias stands for a vendor and a model's name, such as "anthropic:NAME", or for an agent`)
		_, isKind := c.Registry.kinds()[alias]
		// Stored settings may have an alias of one of these names.
		mayHide := slices.Contains([]string{"tests", "vet", "stubs", "differential"}, alias)
		k.require(!isKind || mayHide, key, "that is a kind of seat: choose another alias")
		k.oneOf(key+".api", m.API, "chat", "responses")
		k.require(m.API == "" || kind == "openai", key+".api", "only an openai model has a choice of API")
		k.require(m.MaxTokens >= 0, key+".maxTokens", "it must not be negative")
		if m.Price != nil {
			k.notNegative(key+".price", reflect.ValueOf(*m.Price))
		}
	}
}

func (c *Config) checkSeat(k *checker, key string, seat Seat) {
	s, err := c.parse(seat)
	k.check(key, err)
	k.require(seat.Weight >= 0 && seat.Budget >= 0, key, "its weight and budget must not be negative")
	k.globs(key+".paths", seat.Paths)
	_, badVeto := threshold(seat.Veto)
	k.check(key+".vetoThreshold", badVeto)
	if err == nil {
		meantToVote := seat.Veto != "" || seat.Focus != "" || seat.Weight != 0
		k.require(!s.witness() || !meantToVote, key,
			"a witness has no vote, so it takes no vetoThreshold, focus or weight")
		k.require(seat.Report == "" || s.kind == "sarif" || s.kind == "test", key+".report",
			"only a sarif or test seat writes a report")
	}
}

// checkTestFlags reports flags that the Go witnesses would refuse.
func (c *Config) checkTestFlags() error {
	if len(c.TestFlags) == 0 {
		return nil
	}
	witness := gotool.Tests(&gotool.Options{TestFlags: c.TestFlags})
	if err := panel.Ready(context.Background(), witness.Skeptic); err != nil {
		return problem{"testFlags", err}
	}
	return nil
}

// checkQuorum reports a policy that the voting seats are too few or too many for.
func (c *Config) checkQuorum() error {
	voters := slices.Concat(c.Seats, c.pathSeats())
	voters = slices.DeleteFunc(voters, func(s Seat) bool { return !c.canVote(s) || s.Veto != "" })
	if err := quorum.Check(c.terms().Policy, len(voters)); err != nil {
		return problem{"policy", err}
	}
	return nil
}
