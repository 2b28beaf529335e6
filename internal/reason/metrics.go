package reason

import "srtscope/schema"

// Why a window's metrics are not valid. BoundsInferred and ClockStepped can say that too.
var (
	MetricsMissing = add(Reason{
		Code:    schema.MetricsMissing,
		Kind:    MetricsFault,
		Meaning: "no server was scraped",
		Remedy:  "name the servers with --target, --job or --recipe",
		Brief:   true,
		Servers: Invalidates,
		Absence: true,
	})
	NoBounds = add(Reason{
		Code:    schema.MetricsNoBounds,
		Kind:    MetricsFault,
		Meaning: "the window has no start and end",
		Remedy:  "run its client again, to its end",
		Brief:   true,
		Servers: Invalidates,
	})
	TargetNotBracketed = add(Reason{
		Code:    schema.MetricsNotBracketed,
		Kind:    MetricsFault,
		Meaning: "a server that was planned or scraped has no scrape at or before the window's start, or none at or after its end",
		Remedy:  "start the sidecar before the client, and keep it and the servers running until the client has ended",
		Brief:   true,
		Servers: Invalidates,
		ShownAs: CoverageGap,
	})
	ScrapeGap = add(Reason{
		Code: schema.MetricsGap,
		Kind: MetricsFault,
		Meaning: "a server has no scrape for over 3 scrape intervals, and that gap touches the window or, if its start and end are " +
			"uncertain, the time in which they may lie",
		Remedy:  "see scrape_errors.jsonl, and raise --timeout if the server was only slow",
		Brief:   true,
		Servers: Invalidates,
		ShownAs: CoverageGap,
	})
	TargetRestarted = add(Reason{
		Code:    schema.MetricsRestart,
		Kind:    MetricsFault,
		Meaning: "a server's counters began again from 0 during the window",
		Remedy:  "find in its log why it restarted, and run the load again",
		Brief:   true,
		Servers: Invalidates,
		ShownAs: Restart,
		Spoils:  true,
	})
	WindowsOverlap = add(Reason{
		Code: "windows_overlap",
		Kind: MetricsFault,
		Meaning: "two windows overlap in time, by more than the uncertainty of their starts and ends explains, so each holds some of the " +
			"other's traffic",
		Remedy:  "for the servers' figures and energy, run one client at a time",
		Servers: Invalidates,
		Energy:  Invalidates,
	})
	FrontendInterleaved = add(Reason{
		Code: schema.MetricsInterleaved,
		Kind: MetricsFault,
		Meaning: "a frontend's counters go up and down from scrape to scrape, as they do when nginx sends the scrapes to several " +
			"frontends in turn",
		Remedy:  "give --recipe or --job, so that each frontend is scraped",
		Brief:   true,
		Servers: Invalidates,
	})
	WorkerInterleaved = add(Reason{
		Code:    "worker_interleaved",
		Kind:    MetricsFault,
		Meaning: "a worker's counters go back and forth, as they do when several processes answer on its port",
		Remedy:  "scrape each process on a port of its own, or let them share their metrics through PROMETHEUS_MULTIPROC_DIR",
		Brief:   true,
		Servers: Invalidates,
	})
)
