package figure

func init() {
	add(
		Figure{
			Name:    "coverage",
			Unit:    share,
			Meaning: "the share of the window that lies in no gap of the scrapes; of a worker with several processes, the lowest",
			Better:  Higher,
			Scope:   Worker,
			Source:  Capture,
			Formula: func(f *Facts) float64 { return f.Servers.Counted.Coverage },
		},
		Figure{
			Name:    "max_gap_s",
			Unit:    "s",
			Meaning: "the longest time without a scrape that touches the window, including any part of it outside the window",
			Better:  Lower,
			Scope:   Worker,
			Source:  Capture,
			Formula: func(f *Facts) float64 { return f.Servers.Counted.MaxGapS },
		},
		Figure{
			Name:    "restarts",
			Unit:    "restarts",
			Meaning: "the scrapes in which the worker's counters showed a restart",
			Better:  Lower,
			Scope:   Worker,
			Source:  Capture,
			Formula: func(f *Facts) float64 { return f.Servers.Counted.Restarts },
		},
	)
}
