package probe_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/crossexam/crossexam/contract"
	"github.com/crossexam/crossexam/contract/probe"
)

var shop = files{
	"cmd/shop/main.go": `package main

import (
	"fmt"

	"example.com/m/cart"
	"example.com/m/other"
)

func main() {
	other.Save()
	checkout()
	fmt.Println(cart.Cart{})
}

func checkout() { cart.Total() }

func orphan() {
	cart.Save()
	cart.Total()
}
`,
	"cart/cart.go":      "package cart\n\ntype Cart struct{}\n\nfunc (Cart) String() string { return \"\" }\nfunc Total() { tax() }\nfunc tax() {}\nfunc Save() {}\n",
	"cart/cart_test.go": "package cart\n\nfunc init() { Save() }\n",
	"other/other.go":    "package other\n\nfunc Save() {}\n",
}

func TestWiredLevel(t *testing.T) {
	t.Parallel()
	const main = "entry_point: cmd/shop/main.go"
	check(t, shop, nil,
		row{exists: "symbol: tax", wired: main, want: green,
			evidence: "main.main (cmd/shop/main.go:10) -> main.checkout (cmd/shop/main.go:12) -> cart.Total (cmd/shop/main.go:16) -> cart.tax (cart/cart.go:6)"},
		row{exists: "file: cart/cart.go, symbol: Save", wired: main, want: unwired},
		row{exists: "file: cart/cart.go, symbol: Save", wired: main + ", reachable_symbols: [Save]", want: unwired},
		row{wired: main + ", symbols: [Save]", want: "pass pass unknown", evidence: "declared in both"},
		row{wired: main + ", symbols: [Cart.String]", want: "pass pass unknown", evidence: "reflection"},
		row{wired: main + ", symbols: [Totl]", want: unwired, evidence: "did you mean Total?"},
		row{wired: "entry_point: ./cmd/shop, symbols: [other.Save, example.com/m/cart.Total]", want: green},
		row{wired: "entry_point: 'cmd/shop/main.go:orphan', symbols: [cart.Save]", want: green},
		row{wired: "entry_point: cart/cart.go, symbols: [tax]", want: green},
		row{wired: "entry_point: cmd/none, symbols: [tax]", want: unwired, evidence: "does not exist"},
		row{wired: main + ", symbols: Total, call_site: {file: cmd/shop/main.go, line_range: [16, 16]}", want: green},
		row{wired: main + ", symbols: Total, call_site: {file: cmd/shop/main.go, line_range: [18, 21]}", want: unwired, evidence: "but at cmd/shop/main.go:16"},
		row{wired: main + ", symbols: tax, call_site: {file: cmd/shop/main.go, must_contain_symbol: checkout}", want: green},
	)
}

func TestWiredAlone(t *testing.T) {
	t.Parallel()
	dir := write(t, shop)
	for symbol, want := range map[string]probe.Status{"cart.Total": probe.Pass, "cart.Save": probe.Fail, "": probe.Unknown} {
		got := probe.Wired(t.Context(), dir, contract.Wired{EntryPoint: "./cmd/shop", Symbols: []string{symbol}}, nil)
		assert.Equal(t, want, got.Status, got.Evidence)
	}
}
