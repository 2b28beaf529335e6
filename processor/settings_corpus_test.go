//go:build corpus

package processor

import (
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"srtscope/internal/testkit"
)

func settingsOfRun(t *testing.T, name string) map[string]string {
	return process(t, testkit.Corpus(t, "runs", name)).Settings
}

// Their servers also differ in max_num_seqs, which vLLM does not report.
func TestCorpusSettingsDifferInPrefixCachingAlone(t *testing.T) {
	a := settingsOfRun(t, "latency-a")
	assert.Subset(t, a, map[string]string{"model": "tiny", "client": "vllm", "client.burstiness": "0.3", "enable_prefix_caching": "True"})

	a["enable_prefix_caching"] = "False"
	assert.Equal(t, a, settingsOfRun(t, "latency-b"))
}

func TestCorpusSettingsOfOneServerAgreeUnderAnyLoad(t *testing.T) {
	ofServers := func(name string) map[string]string {
		settings := settingsOfRun(t, name)
		maps.DeleteFunc(settings, func(key, _ string) bool { return strings.HasPrefix(key, "client") })
		return settings
	}

	sweep := ofServers("sweep-a")
	assert.Equal(t, "16", sweep["block_size"])
	assert.Equal(t, sweep, ofServers("rates"))
}
