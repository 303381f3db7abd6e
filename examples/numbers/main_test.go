package main

import (
	"fmt"
	"log"
	"os"
)

func Example() {
	dir, err := os.MkdirTemp("", "numbers")
	if err == nil {
		defer os.RemoveAll(dir)
		err = os.CopyFS(dir, os.DirFS("testdata"))
	}
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(check(dir))
	// Output:
	// line 3: 3 distinct orders sum to 300
	// review failed: wrong-total (medium) is confirmed: The revenue does not match the orders
}
