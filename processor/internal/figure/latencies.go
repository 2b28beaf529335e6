package figure

import (
	"fmt"

	"srtscope/internal/client"
	"srtscope/internal/engine"
	"srtscope/processor/internal/stats"
)

func init() {
	addClientLatency("ttft", client.FirstToken, "the time to the first token")
	addClientLatency("tpot", client.PerToken, "each request's time per output token")
	addClientLatency("itl", client.BetweenChunks, "the time between chunks of a reply")
	addClientLatency("e2e", client.EndToEnd, "a request's time from end to end")

	addServerLatency("ttft", engine.FirstToken, "the time to the first token")
	addServerLatency("itl", engine.BetweenTokens, "the time between tokens")
	addServerLatency("e2e", engine.EndToEnd, "a request's time from end to end")

	add(percentile("event_loop_delay", 99, "the delay of the event loop of Dynamo's frontends", func(f *Facts) stats.Histogram {
		return f.Servers.Frontend.Histogram(engine.EventLoopDelay)
	}))
}

func addClientLatency(stem string, latency client.Latency, what string) {
	for _, s := range []struct {
		name, meaning string
		statistic     client.Statistic
	}{
		{"mean", "mean", client.Mean},
		{"p50", "median", client.Median},
		{"p99", "99th percentile", client.P99},
	} {
		add(Figure{
			Name:    fmt.Sprintf("client_%s_%s_s", stem, s.name),
			Unit:    "s",
			Meaning: fmt.Sprintf("the %s of %s", s.meaning, what),
			Better:  Lower,
			Scope:   Deployment,
			Source:  Client,
			Formula: func(f *Facts) float64 { return f.Result.LatencyS(latency, s.statistic) },
		})
	}
}

// addServerLatency takes the histogram where requests are counted, else where tokens are generated.
func addServerLatency(stem string, signal engine.Signal, what string) {
	histogram := func(f *Facts) stats.Histogram {
		if counted := f.Servers.Counted.Histogram(signal); !counted.Empty() {
			return counted
		}
		return f.Servers.Generating.Histogram(signal)
	}
	for _, percent := range []int{50, 90, 99} {
		add(percentile(stem, percent, what, histogram))
	}
}

// percentile returns a figure from one of the servers' histograms. Its bounds are those of its bucket.
func percentile(stem string, percent int, what string, histogram func(*Facts) stats.Histogram) Figure {
	q := float64(percent) / 100
	return Figure{
		Name:    fmt.Sprintf("%s_p%d_s", stem, percent),
		Unit:    "s",
		Meaning: fmt.Sprintf("the %dth percentile of %s", percent, what),
		Better:  Lower,
		Scope:   Both,
		Source:  Servers,
		Formula: func(f *Facts) float64 { return histogram(f).Quantile(q).Value },
		Bounds: func(f *Facts) (low, high float64) {
			quantile := histogram(f).Quantile(q)
			return quantile.Low, quantile.High
		},
	}
}
