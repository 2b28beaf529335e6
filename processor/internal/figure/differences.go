package figure

import (
	"srtscope/internal/engine"
	"srtscope/internal/maybe"
	"srtscope/processor/internal/stats"
)

// sharedCount is something that both the servers and the client count.
type sharedCount struct {
	stem, unit   string
	signal       engine.Signal
	clientFigure string
	servers      func(*Facts) *stats.Total
}

func init() {
	countingTokens := func(f *Facts) *stats.Total { return f.Servers.Counted }
	for _, count := range []sharedCount{
		{"requests", "requests", engine.Requests, "client_requests", countingRequests},
		{"prompt_tokens", "tokens", engine.PromptTokens, "client_input_tokens", countingTokens},
		{"output_tokens", "tokens", engine.OutputTokens, "client_output_tokens", countingTokens},
	} {
		add(count.difference(), count.tolerance())
	}
}

func (c sharedCount) difference() Figure {
	return Figure{
		Name:    c.stem + "_diff",
		Unit:    c.unit,
		Meaning: "`server_" + c.stem + "` minus `" + c.clientFigure + "`",
		Scope:   Deployment,
		Source:  ClientAndServers,
		Amount: func(f *Facts) stats.Amount {
			return c.servers(f).Count(c.signal).Minus(stats.Exactly(f.Value(c.clientFigure)))
		},
	}
}

func (c sharedCount) tolerance() Figure {
	difference := c.stem + "_diff"
	return Figure{
		Name: c.stem + "_tolerance",
		Unit: c.unit,
		Meaning: "how large `" + difference + "` may be merely because the window starts and ends between scrapes: " +
			"all that the servers counted in those scrape intervals",
		Scope:  Deployment,
		Source: ClientAndServers,
		Formula: func(f *Facts) float64 {
			if !maybe.Known(f.Value(difference)) {
				return maybe.Unknown
			}
			return c.servers(f).Straddling(c.signal)
		},
	}
}
