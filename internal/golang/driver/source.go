// Package driver makes calls that are given as data, and reports what they did.
//
// It is compiled into the code under review, once for each side of a change,
// and runs only in a sandbox. So all its files but this one import nothing but
// the standard library, and keep to Go 1.21. The reviewing process uses the
// package too, to write programs and to read outcomes.
package driver

import (
	"embed"
	"io/fs"
)

//go:embed wire.go eval.go observe.go serve.go
var source embed.FS

// Source returns the package's files by name, ready to join a module of any
// language version.
func Source() map[string][]byte {
	files := map[string][]byte{}
	entries, _ := fs.ReadDir(source, ".")
	for _, entry := range entries {
		text, _ := source.ReadFile(entry.Name())
		files[entry.Name()] = append([]byte("//go:build go1.21\n\n"), text...)
	}
	return files
}
