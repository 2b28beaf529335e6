package figure

func init() {
	add(
		Figure{
			Name:    "coverage",
			Unit:    share,
			Meaning: "the part of the window without a gap in the scrapes, on the worker's worst process",
			Better:  Higher,
			Scope:   Worker,
			Source:  Capture,
			Formula: func(f *Facts) float64 { return f.Servers.Counted.Coverage },
		},
		Figure{
			Name:    "max_gap_s",
			Unit:    "s",
			Meaning: "the longest time without a scrape that touches the window, by its whole length",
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
