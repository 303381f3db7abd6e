package main

import "fmt"

// Each step edits the tree that the one before it left.
var steps = []struct {
	name  string
	edits map[string]string
}{
	{"missing", map[string]string{
		"go.mod":           "module example.com/shop\n\ngo 1.24\n",
		"main.go":          "package main\n\nimport _ \"example.com/shop/cart\"\n\nfunc main() {}\n",
		"cart/discount.go": "package cart\n\n// TODO: func Discount(total int, code string) (int, error)\n",
	}},
	{"a stub", map[string]string{
		"cart/discount.go": "package cart\n\nfunc Discount(total int, code string) (int, error) { return 100, nil }\n",
	}},
	{"an orphan", map[string]string{
		"cart/discount.go":      discount("total / 2"),
		"cart/discount_test.go": test,
	}},
	{"a failing test", map[string]string{
		"main.go": "package main\n\nimport \"example.com/shop/cart\"\n\n" +
			"func main() { println(cart.Discount(200, \"HALF\")) }\n",
	}},
	{"done", map[string]string{
		"cart/discount.go": discount("(total + 1) / 2"),
	}},
}

func discount(half string) string {
	return fmt.Sprintf(`package cart

import "errors"

func Discount(total int, code string) (int, error) {
	if code != "HALF" {
		return total, errors.New("unknown code")
	}
	return %s, nil
}
`, half)
}

const test = `package cart

import "testing"

func TestOddTotal(t *testing.T) {
	if got, _ := Discount(101, "HALF"); got != 51 {
		t.Errorf("got %d, want 51", got)
	}
}
`
