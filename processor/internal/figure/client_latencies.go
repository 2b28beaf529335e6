package figure

import (
	"fmt"
	"strings"

	"srtscope/internal/client"
)

// clientLatency is a part of a request's time, as the client saw it.
type clientLatency struct {
	stem    string
	latency client.Latency
	what    string
}

var clientLatencies = []clientLatency{
	{"ttft", client.FirstToken, "the time to the first token"},
	{"tpot", client.PerToken, "each request's time per output token"},
	{"itl", client.BetweenChunks, "the time between chunks of a reply"},
	{"e2e", client.EndToEnd, "a request's time from end to end"},
}

// The table has the usual percentiles. Any other that a client gives is a figure too.
func init() {
	for _, l := range clientLatencies {
		add(*l.figure("mean", "mean", client.Mean), *l.percentile(50), *l.percentile(90), *l.percentile(99))
	}
}

func (l clientLatency) prefix() string { return "client_" + l.stem + "_" }

func (l clientLatency) figure(name, meaning string, statistic client.Statistic) *Figure {
	return &Figure{
		Name:    l.prefix() + name + "_s",
		Unit:    "s",
		Meaning: fmt.Sprintf("the %s of %s", meaning, l.what),
		Better:  Lower,
		Scope:   Deployment,
		Source:  Client,
		Formula: func(f *Facts) float64 { return f.Result.LatencyS(l.latency, statistic) },
	}
}

func (l clientLatency) percentile(percent float64) *Figure {
	statistic := client.Percentile(percent)
	name, meaning := string(statistic), fmt.Sprintf("%gth percentile", percent)
	if statistic == client.Median {
		name, meaning = "p50", "median"
	}

	f := l.figure(name, meaning, statistic)
	f.Percentile = percent
	return f
}

// otherClientPercentiles returns the figures of a result that are not in the table.
func otherClientPercentiles(result *client.Result) (figures []*Figure) {
	for _, l := range clientLatencies {
		for _, percent := range result.Percentiles(l.latency) {
			if f := l.percentile(percent); byName[f.Name] == nil {
				figures = append(figures, f)
			}
		}
	}
	return figures
}

// clientPercentileNamed returns the figure of a name such as client_ttft_p99.9_s, or nil.
func clientPercentileNamed(name string) *Figure {
	for _, l := range clientLatencies {
		percent, ok := client.ParsePercentile(strings.TrimSuffix(strings.TrimPrefix(name, l.prefix()), "_s"))
		if ok && l.percentile(percent).Name == name {
			return l.percentile(percent)
		}
	}
	return nil
}
