package processor

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestConfigurationsGetNamesOfTheirOwnAndEachRunOnce(t *testing.T) {
	root := files{"101/logs/processed/summary.json": "", "a/run/x": "", "b/run/x": ""}.write(t)
	in := func(path string) string { return filepath.Join(root, path) }
	require.NoError(t, os.Symlink(in("101/logs"), in("latest")))

	configs, err := settleConfigurations([]Configuration{
		{Dirs: []string{in("101/logs/processed")}},
		{Name: "101", Dirs: []string{in("101/logs"), in("latest"), in("101/logs/processed")}},
		{Dirs: []string{in("a/run")}},
		{Dirs: []string{in("b/run")}},
		{Name: "101", Dirs: []string{in("a/run"), in("a/../101/logs")}},
	})
	require.NoError(t, err)
	assert.Equal(t, []Configuration{
		{"101 (2)", []string{in("101/logs/processed")}},
		{"101", []string{in("101/logs"), in("a/run")}},
		{"a/run", []string{in("a/run")}},
		{"b/run", []string{in("b/run")}},
	}, configs)
}
