feature: Discount codes
criteria:
  - name: discount
    description: The code HALF halves the total, and any other code is an error
    exists: {file: cart/discount.go, symbol: Discount}
    substantive:
      inputs:
        - {call: 'Discount(200, "HALF")', want: 100}
        - {call: 'Discount(200, "FREE")', want: 200}
      must_implement: [error]
      coverage_min: 1
    wired: {entry_point: main.go}
    functional: {runner: go test, target: ./cart, must_pass: [TestOddTotal]}
