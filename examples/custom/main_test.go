package main

func Example() {
	main()
	// Output:
	// review: fail
	// 0042.sql:1: The old code still reads email (nobody cleared it)
}
