package testrepo

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// Stdout returns what f prints on standard output. The test must not be parallel.
func Stdout(t testing.TB, f func()) string {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "stdout"))
	require.NoError(t, err)
	defer file.Close()
	defer func(original *os.File) { os.Stdout = original }(os.Stdout)
	os.Stdout = file
	f()
	data, err := os.ReadFile(file.Name())
	require.NoError(t, err)
	return string(data)
}
