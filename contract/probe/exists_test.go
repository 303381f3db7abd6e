package probe_test

import "testing"

func TestExists(t *testing.T) {
	t.Parallel()
	check(t, files{
		"cart/cart.go": `package cart
// func Ghost() {}
const doc = "func Phantom() {}"
type Cart[T any] struct{ Items []T }
func (c *Cart[T]) Total(tax, discount int, f func(name string)) (sum int, err error) { return }
func Keep(v interface{}) {}
`,
		"cart/cart_test.go": "package cart\nfunc Mock() {}\n",
		"bad/bad.go":        "package bad\nfunc F( {\n",
		"app.py":            "def total(): pass\n",
	}, nil,
		row{exists: "file: cart/cart.go, symbol: Cart.Total", want: green, evidence: "cart/cart.go:5"},
		row{exists: "paths: [./cart], symbols: ['(*Cart).Total', cart.Keep, Cart.Items, doc]", want: green},
		row{exists: "symbol: Keep, signature: 'Keep(x any)'", want: green},
		row{exists: "symbol: Cart.Total, signature: 'func(int, int, func(string)) (int, error)'", want: green},
		row{exists: "symbol: Cart.Total, signature: 'func (c *Cart) Total(a int) error'", want: "fail", evidence: "not func(int) error"},
		row{exists: "file: cart/cart.go, symbol: Ghost", want: "fail"},
		row{exists: "file: cart/cart.go, symbol: Phantom", want: "fail"},
		row{exists: "file: cart, symbol: Mock", want: "fail"},
		row{exists: "file: cart, symbol: Total", want: "fail", evidence: "did you mean Cart.Total?"},
		row{exists: "file: cart/none.go", want: "fail", evidence: "does not exist"},
		row{exists: "file: bad/bad.go, symbol: F", want: "fail", evidence: "bad/bad.go:2"},
		row{exists: "file: app.py", want: green},
		row{exists: "file: app.py, symbol: total", want: "unknown"},
		row{exists: "file: app.py, licence: MIT", want: "unknown", evidence: "cannot check licence"},
		row{exists: "command: exit 3", want: "fail", evidence: "status 3"},
	)
}
