package contract_test

import (
	"fmt"

	"github.com/crossexam/crossexam/contract"
)

func ExampleParse() {
	_, err := contract.Parse([]byte(`
feature: Mean
criteria:
  - name: empty
    descriptoon: Mean of no numbers returns ErrEmpty
`))
	fmt.Println(err)
	// Output: line 5: criteria[0]: unknown key "descriptoon"; did you mean "description"?
}

func ExampleContract_Grade() {
	c := contract.Contract{Feature: "Mean", Criteria: []contract.Criterion{
		{Name: "empty", Description: "Mean of no numbers returns ErrEmpty"},
		{Name: "large", Description: "Mean of two math.MaxInt64 does not overflow", Threshold: 9},
	}}
	grades, passed := c.Grade(contract.Scores{"empty": 8, "large": 10}, contract.Scores{"empty": 7, "large": 8})
	for _, g := range grades {
		fmt.Println(g.Criterion, g.Score, "of", g.Threshold, g.Passed())
	}
	fmt.Println(passed)
	// Output:
	// empty 7 of 7 true
	// large 8 of 9 false
	// false
}

func ExampleTemplate_Contract() {
	c := contract.Financial.Contract("Split a bill")
	c.Criteria = append(c.Criteria, contract.Criterion{Name: "tips", Description: "Tips are handled properly"})
	fmt.Println(c.ValidateNegotiated())
	// Output: criteria[7]: "tips" is vague: "are handled" is a matter of opinion; name an input and the result, output or exit code that it must give
}
