package reason

// The faults of a power log. They have the codes of a package's, and remedies for a log that is already taken.
var (
	LogRowMalformed = SamplesMalformed.withRemedy("use the log as its program wrote it, or take that row out")
	LogTimeGoesBack = TimeGoesBack.withRemedy(
		"if the logs of several nodes were joined, give each its own file; else the clock stepped, or the rows were sorted or copied")
	LogOffsetAmbiguous = TimeGoesBack.withRemedy("give the zone's name, such as --timezone Europe/Berlin")

	LogDeviceMissing = DeviceMissing.withRemedy("name the GPUs that the run used with --gpus")
	LogNodeMissing   = DeviceMissing.withRemedy("give a log for each node, as --power-log NODE=FILE")
	FewerThanPlanned = LogsDiffer.withRemedy("unless the plan is wrong, the energy is only a part of the deployment's")
	LogIsEmpty       = DeviceMissing.withRemedy("check that its logger ran on a node with GPUs")

	LogTwoIdentities = UUIDChanged.withRemedy(
		"name the cards that the run used by those names with --gpus, or give each node's rows a file of their own")
	LogTwoCards = UUIDChanged.withRemedy(
		"give each node's or logger's rows a file of their own; " +
			"if they are all of one card, as when its times were cut to seconds, add a column uuid with one value")
	LogMayBeTwoCards = LogsDiffer.withRemedy("if they are, give each its own file or index; if not, add a column uuid with one value")
	LogWithoutNames  = UUIDChanged.withRemedy(
		"add a column index, which counts from 0 in each round of rows, since nvidia-smi lists the GPUs in that order")
	LogCardTwice = UUIDChanged.withRemedy("give its log once; for the parts of one node's log, give each as --power-log NODE=FILE with the same NODE")

	LogMissesWindow = WindowNotBracketed.withRemedy("")
	LogTooShort     = WindowNotBracketed.withRemedy(
		"check that the log is of this run; next time, start the logger before the client, and stop it 2 s after")
	LogOfOtherTime = WindowNotBracketed.withRemedy(
		"name the GPUs that the run used with --gpus; for the parts of one node's log, give each as --power-log NODE=FILE with the same NODE")
	LogSeldomChanges = ReadingsStale.withRemedy("if it was idle, name the GPUs that the run used with --gpus; else check that the column is power.draw")

	LogGap = SampleGap.withRemedy("")
)
