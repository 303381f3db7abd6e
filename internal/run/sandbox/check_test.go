package sandbox

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
)

func TestTheCauseComesFirst(t *testing.T) {
	const denied = "bwrap: setting up uid map: Permission denied"
	ubuntu := fstest.MapFS{"kernel/apparmor_restrict_unprivileged_userns": {Data: []byte("1\n")}}
	assert.Regexp(t, "^AppArmor", diagnose(ubuntu, denied))
	assert.Contains(t, diagnose(ubuntu, "bwrap: Unknown option --disable-userns"), "too old")
	assert.NotContains(t, diagnose(fstest.MapFS{}, denied), "AppArmor")

	if runtime.GOOS == "linux" {
		t.Setenv("XDG_CACHE_HOME", filepath.Join(os.DevNull, "cache"))
		assert.ErrorContains(t, Check(t.Context()), "the sandbox cannot write to your cache directory")
	}
}
