package figure

import (
	"fmt"

	"srtscope/internal/engine"
	"srtscope/processor/internal/stats"
)

func init() {
	addServerLatency("ttft", engine.FirstToken, "the time to the first token")
	addServerLatency("itl", engine.BetweenTokens, "the time between tokens")
	addServerLatency("e2e", engine.EndToEnd, "a request's time from end to end")

	add(percentile("event_loop_delay", 99, "the delay of the event loop of Dynamo's frontends", func(f *Facts) stats.Histogram {
		return f.Servers.Frontend.Histogram(engine.EventLoopDelay)
	}))
}

// addServerLatency takes the histogram where requests are counted, else where tokens are generated.
func addServerLatency(stem string, signal engine.Signal, what string) {
	histogram := func(f *Facts) stats.Histogram {
		if counted := f.Servers.Counted.Histogram(signal); !counted.Empty() || f.Servers.Counted.LeftOut(signal) {
			return counted
		}
		return f.Servers.Generating.Histogram(signal)
	}
	for _, percent := range []int{50, 90, 99} {
		add(percentile(stem, percent, what, histogram))
	}
}

// percentile returns a figure from one of the servers' histograms.
func percentile(stem string, percent int, what string, histogram func(*Facts) stats.Histogram) Figure {
	q := float64(percent) / 100
	return Figure{
		Name:    fmt.Sprintf("%s_p%d_s", stem, percent),
		Unit:    "s",
		Meaning: fmt.Sprintf("the %dth percentile of %s", percent, what),
		Better:  Lower,
		Scope:   Both,
		Source:  Servers,
		Amount:  func(f *Facts) stats.Amount { return histogram(f).Quantile(q) },

		Percentile: float64(percent),
	}
}
