package tests

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
)

func TestExampleShellScriptsTakeNoOptionForAName(t *testing.T) {
	t.Parallel()
	assertScriptsExplainThemselves(t, "bash", "*.sh")
}

// assertScriptsExplainThemselves requires each example to answer --help, to refuse an unknown option, and to write nothing for either.
func assertScriptsExplainThemselves(t *testing.T, interpreter, pattern string) {
	scripts, err := filepath.Glob(testkit.Root("examples", pattern))
	require.NoError(t, err)
	require.NotEmpty(t, scripts)

	for _, script := range scripts {
		dir := t.TempDir()
		assert.Contains(t, run(t, "env", "-C", dir, interpreter, script, "--help"), filepath.Base(script))

		refused := start(t, "env", "-C", dir, interpreter, script, "--unknown").exits(2)
		assert.Contains(t, refused.stderr.String(), filepath.Base(script))

		written, err := os.ReadDir(dir)
		require.NoError(t, err)
		assert.Empty(t, written, script)
	}
}
