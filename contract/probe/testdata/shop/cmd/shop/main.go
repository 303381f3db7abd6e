package main

import "example.com/shop/cart"

func main() { println(cart.Total(250, 100)) }
