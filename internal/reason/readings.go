package reason

import "strings"

// What a server reports that cannot be true, or is less than it seems. Its other figures stand.
var (
	ReadingImpossible = add(Reason{
		Code: "reading_impossible",
		Kind: Warning,
		Meaning: "a server's gauge from which a figure is computed is negative, or is a share and above 1; such readings are left out of " +
			"means and peaks",
		Remedy:  "see them with `srt-process metric`, and report it to the engine's makers",
		Servers: Warns,
	})
	CounterOdd = add(Reason{
		Code: "counter_odd",
		Kind: Warning,
		Meaning: "one counter is negative, falls or jumps back, while the server's others go on; " +
			"the figures that need it are left out of that window",
		Remedy:  "see it in samples.parquet, and report it to the engine's makers",
		Servers: Warns,
	})
	FigureImpossible = add(Reason{
		Code:       "figure_impossible",
		Kind:       Warning,
		Meaning:    "the servers' counters give a figure that cannot be true, such as a share above 1; its column is null",
		Remedy:     "find the counters behind it in docs/reference/engines.md, and see them with `srt-process metric`",
		OneFigure:  Invalidates,
		WindowRule: figureImpossible,
		WorkerRule: figureImpossible,
	})

	OnlyRecentBatches = add(Reason{
		Code:      "only_recent_batches",
		Kind:      Note,
		Meaning:   "the engine, SGLang, has this only as a gauge of its last batches, so it is estimated by the mean under load",
		Remedy:    "for an exact figure, use spec_accepted_length",
		OneFigure: Estimates,
	})
	OnlyLastRank = add(Reason{
		Code:      "only_last_rank",
		Kind:      Note,
		Meaning:   "under attention-DP, TensorRT-LLM shows the requests of only one rank, so this is not the worker's, and its column is null",
		Remedy:    "under Dynamo, `srt-process metric RUN dynamo_component_inflight_requests` gives running and waiting together",
		OneFigure: Invalidates,
	})
)

func figureImpossible(f Facts) string {
	impossible := f.Impossible()
	if len(impossible) == 0 {
		return ""
	}

	seen := strings.Join(impossible, " and ") + ", which cannot be true"
	if f.Worker != "" {
		return "on " + f.Worker + ", " + seen
	}
	return seen
}
