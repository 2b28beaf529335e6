package tests

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
)

// The sweep is shortened, and the limit is one that a busy machine meets too.
func TestTheDemoMeasuresTwoConfigurationsAndEndsInADecision(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "my demo")
	output := run(t, "env", "CONC_LIST=4 16", "REPEATS=1", "SLO=tpot_p50<1s", testkit.Root("examples", "demo-campaign.sh"), dir)

	lines := strings.Split(strings.TrimSpace(output), "\n")
	assert.Regexp(t, `^Choose tp[24] at c=16, for \d+ tokens/s per GPU`, lines[len(lines)-1])
	assert.NotContains(t, output, "Warnings:")

	for _, tp := range []string{"2", "4"} {
		assert.Contains(t, output, `Tags: decode_tp="`+tp+`"`)
		logs := filepath.Join(dir, "tp"+tp)
		summary := process(t, logs, "--strict", "--require-power")
		assert.NotContains(t, testkit.JSON(t, summary.Findings), "few_requests")

		windows := windowsByStart(t, summary)
		require.Len(t, windows, 2)
		low, high := windows[0], windows[1]
		assert.Greater(t, *high.TotalGPUEnergyJ / *high.DurationS, *low.TotalGPUEnergyJ / *low.DurationS, "watts rise with the load")
		assert.Less(t, *high.JoulesPerOutputToken, *low.JoulesPerOutputToken)
	}
}
