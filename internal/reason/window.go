package reason

import "srtscope/schema"

// ForExactBounds is the remedy for inferred bounds.
const ForExactBounds = "run `vllm bench serve --save-detailed` under `srt-capture window`, " +
	"or use AIPerf, guidellm or InferenceX's client; " +
	"a client of your own must write benchmark_start_time_unix and benchmark_end_time_unix, " +
	"as docs/your-client.md shows"

// Faults of a window's file in the power package.
var (
	WindowMissing = add(Reason{
		Code: schema.WindowMissing,
		Kind: WindowFault,
		Meaning: "the package expects a window for a concurrency, and has none that can be used; or the window was made afterwards by " +
			"--result, and so is not in the package",
		Remedy:         "run it under `srt-capture window`, or leave it out of --concurrencies or CONC_LIST",
		Contract:       FromFiles,
		AllowsEstimate: true,
		Apart:          true,
	})
	NoWindowAtAll        = WindowMissing.withRemedy("run each concurrency under `srt-capture window`")
	WindowMadeAfterwards = WindowMissing.withRemedy("run the client under `srt-capture window` for valid power")
	PlannedWindowMissing = WindowMissing.withRemedy("")

	WindowUnexpected = add(Reason{
		Code:           schema.WindowUnexpected,
		Kind:           WindowFault,
		Meaning:        "power/windows/ has a window for a concurrency that the package does not expect; this is a fault of the whole package",
		Remedy:         "list it in --concurrencies or CONC_LIST",
		Contract:       FromFiles,
		AllowsEstimate: true,
	})
	WindowDuplicate = add(Reason{
		Code:     schema.WindowDuplicate,
		Kind:     WindowFault,
		Meaning:  "the package has several windows for one concurrency, and the contract allows one",
		Remedy:   "record repeats with `srt-capture window`, which leaves one of them in the package",
		Contract: FromFiles,
	})
	WindowMalformed = add(Reason{
		Code:     schema.WindowMalformed,
		Kind:     WindowFault,
		Meaning:  "a window's file is not JSON, or lacks a key that its status needs",
		Remedy:   "write it with `srt-capture window`",
		Brief:    true,
		Contract: FromFiles,
		OfFile:   true,
		Apart:    true,
	})
	ResultPathInvalid = add(Reason{
		Code: schema.WindowResultPathInvalid,
		Kind: WindowFault,
		Meaning: "the result_path in a window's file leads out of the log directory, or the result's name differs from that file's by " +
			"more than its extension",
		Remedy:   "write it with `srt-capture window`",
		Brief:    true,
		Contract: FromFiles,
		OfFile:   true,
		Apart:    true,
	})
	NotAWindow = add(Reason{
		Code: schema.WindowArtifactInvalid,
		Kind: WindowFault,
		Meaning: "power/windows/ holds something other than windows' files, or is not a folder inside the package; this is a fault of " +
			"the whole package",
		Remedy:         "keep only regular .json files there",
		Contract:       FromFiles,
		OfFile:         true,
		AllowsEstimate: true,
		Apart:          true,
	})
	WindowsUnreadable = NotAWindow.withRemedy("")
)

// Faults of the client's run, and of its result.
var (
	WindowIncomplete = add(Reason{
		Code: schema.WindowIncomplete,
		Kind: WindowFault,
		Meaning: "the window's client failed or had not ended, or its result is missing, left over from an earlier run, cut short or in " +
			"no known format",
		Remedy:   "see the client's log, and run that load again",
		Brief:    true,
		Contract: FromFiles,
		Spoils:   true,
		Apart:    true,
	})
	ResultMissing = add(Reason{
		Code:     schema.WindowResultMissing,
		Kind:     WindowFault,
		Meaning:  "the result that a window points at cannot be read",
		Remedy:   "keep the results in the log directory when you move it",
		Brief:    true,
		Contract: FromFiles,
		Apart:    true,
	})
	ResultMismatch = add(Reason{
		Code:     schema.WindowResultMismatch,
		Kind:     WindowFault,
		Meaning:  "the client's result has another start or end than the window that names it, or has none",
		Remedy:   "give each run of the client a result file of its own, and do not edit it",
		Brief:    true,
		Contract: FromFiles,
		Apart:    true,
	})
	ResultWithoutBounds = ResultMismatch.withRemedy("for valid power, " + ForExactBounds)

	ClockMismatch = add(Reason{
		Code:     schema.WindowClockMismatch,
		Kind:     WindowFault,
		Meaning:  "the time from the result's start to its end differs from its duration by more than both 0.5 s and 1%",
		Remedy:   "keep the client's clock from stepping",
		Brief:    true,
		Contract: FromFiles,
		Spoils:   true,
	})
	InvalidTokenCounts = add(Reason{
		Code:           schema.InvalidTokenCounts,
		Kind:           WindowFault,
		Meaning:        "a count of requests or tokens in the result is not a positive whole number",
		Remedy:         "see the client's log",
		AllowsEstimate: true,
	})
	OtherConcurrency = add(Reason{
		Code:    schema.WindowForResultMissing,
		Kind:    WindowFault,
		Meaning: "the client's result has another concurrency than the window that names it",
		Remedy:  "give `srt-capture window` the client's concurrency",
	})
	BoundsInferred = add(Reason{
		Code: schema.WindowBoundsInferred,
		Kind: WindowFault,
		Meaning: "the client's result gives no exact start and end, so they are inferred; " +
			"the servers' figures are invalid only if no stretch of their work fits the client's duration",
		Remedy:         ForExactBounds,
		Brief:          true,
		Servers:        Invalidates,
		Energy:         Estimates,
		Basis:          schema.BasisInferredBounds,
		AllowsEstimate: true,
	})
)

// Readings that do not cover a window.
var (
	WindowNotBracketed = add(Reason{
		Code:     schema.WindowNotBracketed,
		Kind:     WindowFault,
		Meaning:  "a GPU has no reading at or before the window's start, or none at or after its end",
		Remedy:   "start its exporter before the benchmark, and use --require-power",
		Energy:   Invalidates,
		Contract: FromFiles,
	})
	ReadingsStartLate = WindowNotBracketed.withRemedy("use --require-power, and check that the client has the collector's clock and time zone")
	ReadingsEndEarly  = WindowNotBracketed.withRemedy(
		"keep its exporter and the collector running until the client has ended, and check their clocks and time zones")

	SampleGap = add(Reason{
		Code:     schema.SampleGapExceeded,
		Kind:     WindowFault,
		Meaning:  "a GPU has no reading for over 3 s",
		Remedy:   "see scrape_errors.jsonl, and give its exporter a free core",
		Energy:   Invalidates,
		Contract: FromFiles,
	})
)
