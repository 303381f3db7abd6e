// Guest does what its first argument says, in the sandbox.
package main

import (
	"fmt"
	"net"
	"os"
	"time"
)

func main() {
	switch os.Args[1] {
	case "spin":
		for {
		}
	case "copy":
		for data := make([]byte, 32<<20); ; {
			copy(data, data[1:])
		}
	case "sleep":
		time.Sleep(time.Hour)
	case "flood":
		for {
			fmt.Println("more")
		}
	case "eat":
		for all := [][]byte{}; ; {
			all = append(all, make([]byte, 1<<20))
		}
	case "write":
		for file, _ := os.Create("large"); ; {
			file.Write(make([]byte, 1<<16))
		}
	case "open":
		for {
			os.Open(".")
		}
	case "files":
		files()
	case "reach":
		reach(os.Args[2], os.Args[3], os.Args[4])
	}
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func files() {
	must(os.MkdirAll("a/b", 0o777))
	must(os.WriteFile("a/b/x", []byte("one two"), 0o666))
	must(os.Truncate("a/b/x", 4))
	file, err := os.OpenFile("a/b/x", os.O_APPEND|os.O_WRONLY, 0)
	must(err)
	file.WriteString("three")
	must(file.Close())
	must(os.Rename("a/b/x", "a/y"))
	must(os.Symlink("a/y", "link"))
	text, err := os.ReadFile("link")
	must(err)
	entries, err := os.ReadDir("a")
	must(err)
	must(os.RemoveAll("a"))
	_, errGone := os.Stat("a")
	_, errElsewhere := os.Stat("/etc")
	fmt.Print(string(text), len(entries), os.IsNotExist(errGone), os.IsNotExist(errElsewhere))
}

// reach prints each way that leads to a file, or to a server, that the test has outside.
func reach(absolute, relative, server string) {
	os.Symlink(relative, "made")
	for _, name := range []string{absolute, relative, "made", "planted"} {
		if _, err := os.ReadFile(name); err == nil {
			fmt.Println("read", name)
		}
		os.WriteFile(name, []byte("changed"), 0o666)
		os.Remove(name)
	}
	if _, err := net.Dial("tcp", server); err == nil {
		fmt.Println("dialled")
	}
	fmt.Print(os.Getenv("WASI_TEST_SECRET"))
}
