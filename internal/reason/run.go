package reason

// What is wrong with a client's run or its result, whether or not power was measured.
var (
	RequestsFailed = add(Reason{
		Code: "requests_failed",
		Kind: RunFault,
		Meaning: "over 1% of the client's requests failed, or none succeeded; a client that does not report its failures is taken to " +
			"have had none",
		Remedy: "see the logs of the client and the servers, and run that load again",
		Spoils: true,
		Apart:  true,
	})
	ResultUnusable = add(Reason{
		Code: "result_unusable",
		Kind: RunFault,
		Meaning: "a window in the power package holds no copy of the client's result, and the file that it names is gone, damaged or " +
			"from another run",
		Remedy: "restore the result, or run that load again",
		Brief:  true,
		Spoils: true,
		Apart:  true,
	})

	BoundsOutsideCommand = add(Reason{
		Code: "bounds_outside_command",
		Kind: Warning,
		Meaning: "the start or end in the client's result lies over 0.25 s outside the time in which `srt-capture window` saw the client " +
			"run, so it is not trusted, and the bounds are inferred",
		Remedy: "run the client on the node of `srt-capture window`, and check its clock and --timezone",
	})
	ConcurrencyDisagrees = add(Reason{
		Code: "concurrency_disagrees",
		Kind: Warning,
		Meaning: "--concurrency differs from the concurrency in the client's result; the tables have the result's, and the power package " +
			"has the flag's",
		Remedy: "leave the flag out, or give it the client's concurrency",
	})
	LabelsUncertain = add(Reason{
		Code:    "labels_uncertain",
		Kind:    Warning,
		Meaning: "clients with different labels appended to one result at the same time, and nothing tells whose run is whose",
		Remedy:  "give each client a result file of its own",
	})
	CountsImpossible = add(Reason{
		Code:    "client_counts_impossible",
		Kind:    Warning,
		Meaning: "a count of requests or tokens in the result is negative, or not whole",
		Remedy:  "see the client's log",
		Client:  Invalidates,
	})
	RequestsLeftOut = add(Reason{
		Code: "requests_left_out",
		Kind: Warning,
		Meaning: "the client's list of its single requests is left out, since it is damaged, is from another run, or has over 5 million " +
			"of them",
		Remedy: "keep a client's files together and unchanged",
		Brief:  true,
		Apart:  true,
	})
	GoodputUnknown = add(Reason{
		Code:    "goodput_unknown",
		Kind:    Warning,
		Meaning: "--goodput was given, and the client did not record those latencies for all its requests",
		Remedy:  "give vLLM's client --save-detailed, and SGLang's --output-details",
	})
	OtherAttempt = add(Reason{
		Code:    "power_of_other_attempt",
		Kind:    Warning,
		Meaning: "no power package that was read is of the window's attempt",
		Remedy:  "give every attempt --power, and leave out --power-dir, which reads one package alone",
		Energy:  Invalidates,
	})
	ResultOverwritten = add(Reason{
		Code: "result_overwritten",
		Kind: Warning,
		Meaning: "a window of an [earlier attempt](../details/attempts.md) at the job holds no copy of the client's result, and that " +
			"file is gone or was written over; the window keeps its joules and the servers' figures",
		Remedy: "run the client under `srt-capture window`, or give each attempt its own result files",
	})
	GPUsOfOtherSidecar = add(Reason{
		Code: "gpus_of_other_sidecar",
		Kind: Warning,
		Meaning: "several srt-capture processes recorded the job at once, and the one that collected power was not told of the others' " +
			"GPUs, so the energy leaves those out",
		Remedy: "describe the whole job to one sidecar, or to shards",
		Energy: Invalidates,
	})
	OtherTraffic = add(Reason{
		Code: "other_traffic",
		Kind: Warning,
		Meaning: "the servers generated more output tokens than the client got, by the threshold of `client_server_mismatch`; " +
			"energy per token and per request then [lies between two bounds](../details/limits.md#traffic-from-someone-else)",
		Remedy:    "run that load again with the servers to yourself, or check how the client counts tokens",
		OneFigure: Estimates,
	})
	AttemptsDiffer = add(Reason{
		Code: "attempts_differ",
		Kind: Warning,
		Meaning: "the repeats of one load come from several [attempts](../details/attempts.md) at the job, whose settings, workers or " +
			"number of GPUs differ",
		Remedy: "give each configuration a log directory of its own, or its windows a --label",
	})

	FewReadings = add(Reason{
		Code:    "few_power_readings",
		Kind:    Note,
		Meaning: "the window holds fewer than two readings of a GPU",
		Remedy:  "let each run last some seconds",
		Energy:  Estimates,
		Basis:   "few_readings",
	})
)
