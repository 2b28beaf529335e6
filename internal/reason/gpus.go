package reason

// Readings that are of the wrong GPUs, or that no GPU can give. The processor's energy package raises them, and has their thresholds.
var (
	PowerImpossible = add(Reason{
		Code:    "power_reading_impossible",
		Kind:    Warning,
		Meaning: "one reading of a GPU is at least twice its power limit, or 4000 W; or its readings average 1.5 times the limit",
		Remedy:  "run `srt-dcgm check` on that node; from a power log, take that row out",
		Energy:  Invalidates,
	})
	GPUIdle = add(Reason{
		Code: "measured_gpu_idle",
		Kind: Warning,
		Meaning: "a GPU whose energy is counted is idle throughout the window, while its worker makes tokens, so it is [the wrong " +
			"one](../power.md#readings-that-cannot-be-true)",
		Remedy: "the worker runs on other GPUs: name them by the node's indexes or by UUID, " +
			"and check with `srt-capture targets --power --probe`",
		Energy: Invalidates,
	})
	LoggedGPUIdle = GPUIdle.withRemedy(
		"name the GPUs that the run used with --gpus, and check that the log is of that node, and its --timezone")

	GPUsOfOtherJob = add(Reason{
		Code: "gpus_of_other_job",
		Kind: Warning,
		Meaning: "the energy counts a GPU that SLURM did not give the job, and leaves out one that SLURM did give it and that is not " +
			"known to be idle",
		Remedy: "plain indexes are the node's: for the job's own, give srt-capture --gpus ROLE=HOST:job",
		Energy: Invalidates,
	})
	IdleGPUCounted = add(Reason{
		Code: "idle_gpu_counted",
		Kind: Warning,
		Meaning: "a GPU is idle throughout the window, and its energy is counted only because the power log has it and nothing says " +
			"which GPUs the run used",
		Remedy: "name the GPUs that the run used with --gpus",
		Energy: Warns,
	})
	BusyGPULeftOut = add(Reason{
		Code:    "busy_gpu_not_counted",
		Kind:    Warning,
		Meaning: "a GPU of a measured node is busy in the window, and is in neither the plan nor --gpus",
		Remedy:  "unless it is another job's, add it with --gpus",
		Energy:  Warns,
	})
	LogsDiffer = add(Reason{
		Code: "power_logs_doubtful",
		Kind: Warning,
		Meaning: "the power logs cover other nodes or another number of GPUs than the job has; or two logs have the same readings; or " +
			"rows that are taken for one GPU's may be of several",
		Remedy: "give one log for each node, as --power-log NODE=FILE, and name the GPUs with --gpus",
		Energy: Warns,
		Apart:  true,
	})
)
