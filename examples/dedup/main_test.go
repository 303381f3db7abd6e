package main

func Example() {
	main()
	// Output:
	// 2 × TLS certificate for the checkout gateway has expired
	// 2 × Disk on the reporting database is 97% full
	// 1 × Mail queue is growing
}
