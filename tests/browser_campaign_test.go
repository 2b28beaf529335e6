//go:build integration

package tests

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"srtscope/internal/testkit"
	"srtscope/schema"
)

// campaignPage writes that of some runs, and returns its path.
func campaignPage(t *testing.T, args ...string) string {
	page := filepath.Join(t.TempDir(), "campaign.html")
	run(t, slices.Concat([]string{"srt-process", "report", "-o", page}, args)...)
	return page
}

// assertChoosesAsBest gives best the limits that the page shows. It returns the choice.
func assertChoosesAsBest(b *browser, args ...string) string {
	t := b.t
	for _, flag := range probe[[]string](b, "texts", "#limits code") {
		args = append(args, "--slo", strings.Trim(strings.TrimPrefix(flag, "--slo "), "'"))
	}
	best := start(t, slices.Concat([]string{"srt-process", "best", "--json"}, args)...)
	_ = best.Wait() // it exits 3 if no point qualifies
	ranking := testkit.Decode[schema.Ranking](t, best.stdout.String())

	winner := ""
	meeting := 0
	for _, p := range ranking.Points {
		if p.Best {
			winner = p.Config + " at " + p.Name
		}
		if p.MeetsSLO {
			meeting++
		}
	}
	assert.Equal(t, []string{winner}, probe[[]string](b, "data", ".choice", "winner"), args)
	assert.Contains(t, probe[[]string](b, "texts", ".choice .lead")[0], winner)
	if rows := probe[int](b, "count", "tr[id^=point-]"); rows == len(ranking.Points) {
		assert.Equal(t, rows-meeting, probe[int](b, "count", "tr.misses"), args)
	}
	return winner
}

func TestIntegrationTheChoiceUnderAMovedLimitEqualsBests(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	twoDeployments(t, dir)
	runs := []string{"small=" + dir + "/runs/small-*", "big=" + dir + "/runs/big-*"}
	b := newBrowser(t)

	// The means of TTFT p99 are 105, 205, 500 and 920 ms, and of TPOT p50 12.5, 16, 32 and 40 ms.
	b.open(campaignPage(t, append(runs, "--slo", "ttft_p99<1s")...), laptop)
	assert.Equal(t, "small at c=32", assertChoosesAsBest(b, runs...))
	for limitMS, want := range map[string]string{
		"105": "", "106": "big at c=8", "205": "big at c=8", "499.9": "small at c=8", "501": "big at c=32", "": "small at c=32",
	} {
		probe[any](b, "type", "#limit-value", limitMS)
		assert.Equal(t, want, assertChoosesAsBest(b, runs...), limitMS)
	}

	probe[any](b, "type", "#limit-figure", "client_tpot_p50_s")
	probe[any](b, "type", "#limit-value", "16")
	assert.Equal(t, []string{"--slo 'tpot_p50<=16ms'", "--slo 'ttft_p99<1s'"}, probe[[]string](b, "texts", "#limits code"))
	assert.Equal(t, "small at c=8", assertChoosesAsBest(b, runs...))

	byCost := slices.Concat(runs, []string{"--by", "cost", "--gpu-hour", "2", "--kwh", "0.2"})
	b.open(campaignPage(t, byCost...), phone)
	probe[any](b, "focus", "#limit-slider")
	b.press("Home")
	var choices []string
	for range 12 {
		choices = append(choices, assertChoosesAsBest(b, byCost...))
		b.press(slices.Repeat([]string{"ArrowRight"}, 7)...)
	}
	assert.Equal(t, []string{"", "big at c=8", "small at c=8", "big at c=32", "small at c=32"}, slices.Compact(choices))
	assert.Empty(t, probe[[]string](b, "spilled"))

	for nth := range probe[int](b, "count", "#answers .evidence") - 1 { // the last leads to the table
		b.click("#answers .evidence", nth)
		curve := b.chart(":target")
		assert.True(t, curve.InSight && curve.Ink > 20 && len(curve.Points) == 4, curve)
	}

	b.printed()
	assert.Empty(t, probe[[]string](b, "spilled"))
}

func TestIntegrationACampaignsCellsEqualBestAndCompare(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	twoDeployments(t, dir)
	runs := []string{"=small=" + dir + "/runs/small-*", "big=" + dir + "/runs/big-*"}
	decision := func(command string) string {
		return run(t, slices.Concat([]string{"srt-process", command, "--json"}, runs)...)
	}
	assertNumber := func(want *float64, text string) {
		assert.InDelta(t, *want, parseCell(t, text), 1e-3)
	}

	b := newBrowser(t)
	b.open(campaignPage(t, runs...), laptop)

	points := parseTable(t, b.download(".table:has(#points-0) button:last-of-type", ".csv"), ',')
	ranking := testkit.Decode[schema.Ranking](t, decision("best"))
	require.Len(t, points, len(ranking.Points))
	for i, p := range ranking.Points {
		assert.Equal(t, strings.Replace(p.Config, "=", "'=", 1), points[i]["Configuration"])
		assert.Equal(t, fmt.Sprint(*p.Concurrency), points[i]["Concurrency"])
		assertNumber(p.Figures["joules_per_output_token"].Mean, points[i]["J per output token"])
		assertNumber(p.Figures["output_tokens_per_s"].Low, points[i]["output tokens/s, low"])
		assertNumber(p.Figures["output_tokens_per_s"].High, points[i]["output tokens/s, high"])
	}

	changes := parseTable(t, b.download(".table:has(#changes) button:last-of-type", ".csv"), ',')
	ofThroughput := slices.DeleteFunc(testkit.Decode[schema.Comparison](t, decision("compare")).Changes, func(c schema.FigureChange) bool {
		return c.Figure != "output_tokens_per_s"
	})
	require.Len(t, changes, len(ofThroughput))
	for i, change := range ofThroughput {
		assertNumber(change.ChangePercent, changes[i]["output tokens/s"])
		assert.Equal(t, change.Verdict, changes[i]["output tokens/s, verdict"])
	}
}
