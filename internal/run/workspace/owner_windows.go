package workspace

import "io/fs"

// owned is true, because each Windows user has a temporary directory of their own.
func owned(fs.FileInfo) bool { return true }
