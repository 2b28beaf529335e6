//go:build corpus

package tests

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"srtscope/internal/testkit"
)

func TestCorpusBodiesEqualThePythonClientsReading(t *testing.T) {
	var records strings.Builder
	for _, path := range testkit.Glob(t, testkit.Corpus(t, "real"), "*", "*.prom") {
		records.WriteString(testkit.JSON(t, map[string]any{"timestamp_ns": 1, "endpoint_url": "http://h" + path, "text": testkit.Read(t, path)}))
	}
	dir := t.TempDir()
	raw := testkit.Write(t, filepath.Join(dir, "raw_prometheus.jsonl"), records.String())
	assert.EqualValues(t, 15, process(t, dir).Scrapes)
	assert.Equal(t, "2804\n", run(t, "python", "testdata/same_samples.py", raw, filepath.Join(dir, "processed")))
}

func TestCorpusRecipes(t *testing.T) {
	recipes := testkit.Glob(t, testkit.Corpus(t, "recipes"), "*.yaml")
	assert.Len(t, recipes, 48)
	for _, recipe := range recipes {
		want := testkit.Decode[map[string]any](t, testkit.Read(t, strings.TrimSuffix(recipe, ".yaml")+".expected.json"))
		got := run(t, "srt-capture", "targets", "--json", "--recipe", recipe, "--nodelist", want["nodelist"].(string))
		delete(want, "nodelist")
		assert.JSONEq(t, testkit.JSON(t, want), got, recipe)
	}
}
