package main

func Example() {
	main()
	// Output:
	// missing:        stopped at exists: Discount is not declared in cart/discount.go
	// a stub:         stopped at substantive: Discount (cart/discount.go:3) is a stub: it ignores its inputs and does nothing
	// an orphan:      stopped at wired: no path of calls leads from main.go to Discount (cart/discount.go:5); an import, a mention, a test's call or dead code is no call
	// a failing test: stopped at functional: TestOddTotal failed: discount_test.go:7: got 50, want 51
	// done:           all four levels pass
}
