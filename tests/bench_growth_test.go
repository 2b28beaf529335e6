//go:build bench

package tests

import (
	"slices"
	"testing"

	"srtscope/internal/testkit/powerkit"
)

func BenchmarkGrowth(b *testing.B) {
	heading("Time for ten times as much")
	synthetic := func(s shape) func() string { return func() string { return generate(b, s) } }
	withRequests := func(count int) func() string {
		return func() string { return longRun{workers: 4, seconds: 600, windows: 10, requests: count}.write(b) }
	}

	for _, c := range []struct {
		name         string
		small, large func() string
	}{
		{
			"Series",
			synthetic(shape{workers: 4, engines: 4, seconds: 100, windows: 10}),
			synthetic(shape{workers: 4, engines: 40, seconds: 100, windows: 10}),
		}, {
			"Targets",
			synthetic(shape{workers: 8, engines: 4, seconds: 50, windows: 10}),
			synthetic(shape{workers: 80, engines: 4, seconds: 50, windows: 10}),
		}, {
			"Length, when lines change order",
			synthetic(shape{workers: 4, engines: 4, seconds: 50, windows: 10, shuffle: true}),
			synthetic(shape{workers: 4, engines: 4, seconds: 500, windows: 10, shuffle: true}),
		}, {
			"Length, when a tenth of the series are new in each scrape",
			synthetic(shape{workers: 4, engines: 4, seconds: 50, windows: 10, churnEvery: 10}),
			synthetic(shape{workers: 4, engines: 4, seconds: 500, windows: 10, churnEvery: 10}),
		}, {
			"Length, when all series are new in each scrape",
			synthetic(shape{workers: 4, engines: 4, seconds: 30, windows: 10, churnEvery: 1}),
			synthetic(shape{workers: 4, engines: 4, seconds: 300, windows: 10, churnEvery: 1}),
		}, {
			"Churn, from a tenth of the series to all",
			synthetic(shape{workers: 4, engines: 4, seconds: 100, windows: 10, churnEvery: 10}),
			synthetic(shape{workers: 4, engines: 4, seconds: 100, windows: 10, churnEvery: 1}),
		}, {
			"Windows, to 1000",
			synthetic(shape{workers: 4, engines: 1, seconds: 3000, windows: 100}),
			synthetic(shape{workers: 4, engines: 1, seconds: 3000, windows: 1000}),
		}, {
			"Length and windows, to 1000",
			synthetic(shape{workers: 4, engines: 1, seconds: 300, windows: 100}),
			synthetic(shape{workers: 4, engines: 1, seconds: 3000, windows: 1000}),
		},
		{"Requests, to a million", withRequests(100_000), withRequests(1_000_000)},
	} {
		costs := inTurns(b, processing(c.small(), b.TempDir()), processing(c.large(), b.TempDir()))
		small, large := costs[0], costs[1]
		row(b, c.name, "<= 11", large.wallS/small.wallS, "%.2f s and %.0f MB; %.2f s and %.0f MB", large.wallS, large.peakMB, small.wallS, small.peakMB)
	}
}

func BenchmarkPower(b *testing.B) {
	heading("Auditing and integrating 96 GPUs")
	audit := func(seconds, windows int) []string {
		gpus := slices.Repeat([]powerkit.GPU{{Roles: []string{"agg"}, Watts: func(second int) float64 { return 400 + float64(second*7919%1000)/8 }}}, 96)
		return []string{"srt-process", "power", powerkit.New(b, seconds, gpus, evenWindows(windows, seconds)...).Seal().LogDir}
	}
	costs := inTurns(b, audit(3600, 1), audit(36000, 1), audit(36000, 1000))
	row(b, "Peak memory for ten hours, MB", "<= 300", max(costs[1].peakMB, costs[2].peakMB), "")
	row(b, "Time for ten hours against one", "<= 11", costs[1].wallS/costs[0].wallS, "%.2f s, %.2f s", costs[1].wallS, costs[0].wallS)
	row(b, "Time for 1000 windows against one", "<= 1.5", costs[2].wallS/costs[1].wallS, "%.2f s", costs[2].wallS)
}
