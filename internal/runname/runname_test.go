package runname

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNamesTellRunsApart(t *testing.T) {
	dirs := []string{"/x/101/logs", "/x/102/logs/", "/x/a/run", "/y/a/run", "/x/b/run/logs", "/x/alone", "/logs", "/x/\xff"}
	assert.Equal(t, []string{"101", "102", "x/a/run", "y/a/run", "x/b/run", "alone", "logs", "\uFFFD"}, OfEach(dirs))
	assert.Equal(t, "run", Of("/x/a/run"))
}

func TestALinkAndADotGiveTheRealName(t *testing.T) {
	root := t.TempDir()
	require.NoError(t, os.MkdirAll(filepath.Join(root, "7", "logs"), 0o777))
	require.NoError(t, os.Symlink("7", filepath.Join(root, "latest")))

	t.Chdir(filepath.Join(root, "latest", "logs"))
	assert.Equal(t, "7", Of("."))
	assert.Equal(t, RealPath(filepath.Join(root, "7", "logs")), RealPath("../../latest/logs"))
}
