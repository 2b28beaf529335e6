package tests

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
)

func TestTheClientsOptionsOutliveItsResult(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	path := filepath.Join(t.TempDir(), "out.json")
	result := vllmResult(4).with(clientResult{"burstiness": 0.5, "tp": "8"})
	start(t, windowAroundCopy(t, dir, path, testkit.JSON(t, result))...).exits(0)
	require.NoError(t, os.Remove(path))

	assert.Subset(t, process(t, dir).Settings, map[string]string{"client": "vllm", "client.burstiness": "0.5", "client.tp": "8"})
}
