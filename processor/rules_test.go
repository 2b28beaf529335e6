package processor

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/reason"
	"srtscope/schema"
)

// withRules gives a row of the reason table rules, for the length of a test.
func withRules(t *testing.T, row *reason.Reason, ofWindow, ofWorker reason.Rule) {
	before := *row
	t.Cleanup(func() { *row = before })
	row.WindowRule = ofWindow
	row.WorkerRule = ofWorker
}

func tokensSeen(f reason.Facts) string {
	return fmt.Sprintf("%q made %.0f tokens/s for %.0f s", f.Worker, f.Value("output_tokens_per_s"), f.DurationS)
}

func thirtyTokensASecond(t *testing.T) processed {
	body := rising(map[string]float64{"vllm:generation_tokens_total": 30})
	p, _ := inWindow(t, raw(every(15, bodies{"agg-0": body})))
	return p
}

func TestARuleOfAMetricsFaultClearsTheVerdictAndTheGrades(t *testing.T) {
	withRules(t, reason.FrontendInterleaved, nil, tokensSeen)
	p := thirtyTokensASecond(t)

	assert.False(t, p.Windows[0].MetricsValid)
	assert.Equal(t, []string{"frontend_interleaved", "manifest_missing"}, p.Windows[0].Reasons)
	assert.Equal(t, "300 270 330 tokens invalid frontend_interleaved", described(p.figure("", "server_output_tokens")))
	assert.Equal(t, `c=4: "agg-0" made 30 tokens/s for 10 s (frontend_interleaved)`, p.warnings())
	assert.Contains(t, p.report(), "agg-0&#34; made 30 tokens/s for 10 s")
}

func TestARuleOfAWarningLeavesTheVerdicts(t *testing.T) {
	withRules(t, reason.SamplesLost, tokensSeen, nil)
	p := thirtyTokensASecond(t)

	assert.True(t, p.Windows[0].MetricsValid)
	assert.Equal(t, []string{"power_samples_lost"}, p.Windows[0].Warnings)
	assert.Equal(t, `c=4: "" made 50 tokens/s for 10 s: see scrape_errors.jsonl (power_samples_lost)`, p.warnings())
	assert.Equal(t, "measured", p.figure("", "client_requests").Grade)
}

func TestAWarningThatInvalidatesKeepsAFigureOutOfComparisons(t *testing.T) {
	withRules(t, reason.SamplesLost, tokensSeen, nil)
	reason.SamplesLost.Client = reason.Invalidates
	p := thirtyTokensASecond(t)
	assert.Equal(t, "10 - - requests invalid power_samples_lost", described(p.figure("", "client_requests")))

	comparison, err := Compare(t.Context(), p.out, p.out)
	require.NoError(t, err)
	assert.Equal(t, new("invalid: power_samples_lost"), comparison.Points[0].OutputTokensPerS.AProblem)
}

func TestARuleOfAFindingMakesASentence(t *testing.T) {
	withRules(t, reason.Plateau, tokensSeen, nil)
	p := thirtyTokensASecond(t)

	assert.Contains(t, p.Findings, schema.Finding{
		Code:        "throughput_plateau",
		WindowID:    new("c4"),
		Concurrency: new(int64(4)),
		Message:     `At concurrency 4, "" made 50 tokens/s for 10 s.`,
	})
	assert.Empty(t, p.Warnings)
}
