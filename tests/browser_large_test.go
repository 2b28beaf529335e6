//go:build integration

package tests

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"srtscope/internal/testkit"
)

const maxPageBytes = 5_000_000

func TestIntegrationThePageOfALongRunIsSmallAndKeepsItsPeaks(t *testing.T) {
	t.Parallel()
	r := reportOn(t, longRun{workers: 30, seconds: 4 * 3600, windows: 40, requests: 1_000_000}.write(t))
	text := testkit.Read(t, r.page())
	t.Logf("%d bytes", len(text))
	assert.Less(t, len(text), maxPageBytes)
	assert.Contains(t, text, fmt.Sprintf(",%d,", peakWaiting))

	b := newBrowser(t)
	b.open(r.page(), laptop)
	assert.Equal(t, []string{"1"}, probe[[]string](b, "data", "#requests-latency", "window"), "it opens on the slowest request's")
	assert.Regexp(t, `^The client recorded 25000 requests in c=2\. The charts show \d+: `, probe[[]string](b, "texts", "#requests-note")[0])

	area := b.reveal("#requests-latency .u-over", 0)
	b.mouse("mouseMoved", area.X+area.Width/3, area.Y+10)
	assert.Contains(t, b.chart("#requests-latency").Readout, fmt.Sprintf("TTFT %d ms", slowestTTFTMS))
}

func TestIntegrationSixtyWorkersFitAPhoneAndAPrint(t *testing.T) {
	t.Parallel()
	r := reportOn(t, longRun{workers: 60, seconds: 60, windows: 3, requests: 300}.write(t))
	b := newBrowser(t)
	b.open(r.page(), phone)
	assert.Empty(t, probe[[]string](b, "spilled"))

	b.click("#legend-agg button", 59)
	assert.Equal(t, []string{"agg-59"}, b.chart("#agg-running").Front)
	b.printed()
	assert.Empty(t, probe[[]string](b, "spilled"))
}

// Each point has more throughput and more latency than the one before, so each is the choice under some limit.
func TestIntegrationThePageOfAHundredRunsIsSmall(t *testing.T) {
	t.Parallel()
	const runCount, windows = 100, 40
	dir := t.TempDir()
	for i := range runCount {
		var sweep []madeWindow
		for step := range windows {
			rank := float64(step*runCount + i + 1)
			sweep = append(sweep, madeWindow{step + 1, 1000 + rank, 100 + rank/3, 5 + rank/70})
		}
		makeRun(t, filepath.Join(dir, fmt.Sprint("configuration-", i)), 1, 500, sweep...)
	}
	args := append(testkit.Glob(t, dir, "*"), "--gpu-hour", "2", "--kwh", "0.1")
	run(t, append([]string{"srt-process"}, args[:runCount]...)...)

	page := campaignPage(t, args...)
	size := len(testkit.Read(t, page))
	t.Logf("%d bytes", size)
	assert.Less(t, size, maxPageBytes)

	b := newBrowser(t)
	b.open(page, laptop)
	probe[any](b, "type", "#limit-value", "450.1") // rank 1050 has 450 ms
	assert.Equal(t, "configuration-49 at c=11", assertChoosesAsBest(b, args...))
}
