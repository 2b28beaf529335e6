package reason

// What the collector finds in the way that an exporter reports its GPUs.
var (
	PowerOfWholeCard = add(Reason{
		Code:    "power_of_whole_card",
		Kind:    Warning,
		Meaning: "a GPU of the job reports the power of its whole card, and the card also holds a die or partition that is not the job's",
		Remedy:  "give the job whole cards, and plan all their GPUs",
		Energy:  Warns,
	})
	NumberingGuessed = add(Reason{
		Code: "gpu_numbering_guessed",
		Kind: Warning,
		Meaning: "the exporter does not list the job's GPUs under the node's indexes, but lists as many GPUs numbered from 0, as it " +
			"would from inside a job; nothing shows that they are this job's",
		Remedy: "if it does run inside the job, say so as in --job-gpus NODE:0-3, or name the GPUs by UUID; " +
			"else choose another --power-port",
		Energy: Invalidates,
	})
	GPUIndexesGuessed = add(Reason{
		Code:    "gpu_indexes_guessed",
		Kind:    Warning,
		Meaning: "the exporter gives its GPUs no index, so the node's energy is right, and its split among workers may not be",
		Remedy:  "upgrade the exporter to one with the label gpu_id",
		Energy:  Warns,
	})
)

// Cases of other rows, where AMD's exporter needs another remedy than NVIDIA's.
var (
	ReadingsCached  = ReadingsStale.withRemedy(remedyForCache)
	PartOfCard      = PowerMetricMissing.withRemedy("plan all the GPUs of that card")
	GPUsUnnumbered  = GPUIndexMissing.withRemedy("plan all the node's GPUs, or upgrade the exporter to one with the label gpu_id")
	AMDPowerMissing = PowerMetricMissing.withRemedy(
		"check that the exporter sees that GPU, and restart it, since it leaves out for good a GPU that read 0 W at its start")
)
