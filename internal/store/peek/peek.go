// Package peek reads the start of a file that may be of any size.
package peek

import "io"

// File returns at most limit bytes of the file name, which it opens with open, such as [os.Open].
func File[F io.ReadCloser](open func(name string) (F, error), name string, limit int64) ([]byte, error) {
	file, err := open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit))
}
